# Completion for bash. The program lists its options and their values, so this script names none of them.
# shellcheck shell=bash

_countertop() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words='' name kind rest
    local program=${1/#\~/"$HOME"}
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    while IFS=$'\t' read -r name kind rest; do
        if [[ $option == "--$name" && $kind == choice ]]; then
            words=${rest##*$'\t'}
            break
        fi
        [[ $word != -* ]] || words+=" --$name"
    done < <("$program" --help=completion)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _countertop countertop
