# complete.zsh FUNCTIONS_FOLDER LINE...: types each line and Tab into an interactive zsh, and prints what it became.
zmodload zsh/zpty
zpty shell TERM=vt100 zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload -U compinit; compinit -u -D; bindkey -e"
zpty -w shell 'show() { print -r -- "<""line>${BUFFER% }</""line>"; BUFFER= }; zle -N show; bindkey ^T show'
zpty -w shell 'zle-line-init() { print "<""ready>" }; zle -N zle-line-init'
zpty -r shell screen '*<ready>*' || exit 1
for line in ${@[2,-1]}; do
    zpty -w -n shell $line$'\t\C-T'
    zpty -r shell screen '*</line>*' || exit 1
    print -r -- ${${screen##*<line>}%%</line>*}
done
zpty -d shell
