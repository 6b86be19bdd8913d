# Completion for bash. The options and their values come from the program's help, so they cannot fall behind it.
# shellcheck shell=bash

_countertop() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} list=
    local program=${1/#\~/"$HOME"}
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    case $option in
    --view) list='s/^Views://p' ;;
    --format) list='s/^Formats://p' ;;
    --machine) list='s/^Machines://p' ;;
    *) [[ $word != -* ]] || list='s/^  \(--[a-z-]*\).*/\1/p' ;;
    esac
    COMPREPLY=()
    [[ -z $list ]] || mapfile -t COMPREPLY < <(compgen -W "$("$program" --help | sed -n "$list" | tr -d ,)" -- "$word")
}

complete -o default -F _countertop countertop
