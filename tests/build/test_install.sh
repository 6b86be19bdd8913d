#!/usr/bin/env bash
# test_install.sh BUILD_FOLDER: installs to a scratch prefix, and uses the program and its completion from there.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix" >/dev/null
cd "$prefix"
PATH=$prefix/bin:$PATH

expect() {
    [[ $1 == "$2" ]] || { echo "line ${BASH_LINENO[0]}: '$1' is not '$2'" >&2; exit 1; }
}

printf 'KernelName,BeginNs,EndNs,TCC_HIT_sum,TCC_MISS_sum\nk,10,30,3,1\n' >trace.csv
expect "$(countertop trace.csv --format csv --columns total_ns,l2_hit_rate | tail -n 1)" 20,75
expect "$(cd share/man && echo */*)" \
    "man1/countertop.1 man5/countertop-config.5 man5/countertop-formulas.5 man5/countertop-theme.5"

while read -r role; do
    grep -qw -- "${role//-/\\\\-}" share/man/man5/countertop-theme.5 || expect "$role" "a role in the manual"
done < <(sed -nE 's/^color ([a-z-]+1?) .*/\1/p' "$root/themes/default.theme")

complete_in_bash() {
    COMP_WORDS=(countertop "$@")
    COMP_CWORD=$#
    _countertop "${program-countertop}"
    echo "${COMPREPLY[*]}"
}
# shellcheck source=/dev/null
source share/bash-completion/completions/countertop
expect "$(complete_in_bash --ba)" --baseline
expect "$(complete_in_bash --view r)" "runs roofline regions ranks"
expect "$(complete_in_bash --format = t)" "text tsv trace"
expect "$(complete_in_bash --scale l)" "linear log"
expect "$(complete_in_bash --machine MI10)" MI100
expect "$(complete_in_bash --per = w)" wave
expect "$(complete_in_bash --ascii --mou)" --mouse
expect "$(complete_in_bash --baseline tra)" ""
expect "$(complete_in_bash tra)" ""
# shellcheck disable=SC2088
expect "$(HOME=$prefix program='~/bin/countertop' complete_in_bash --ba)" --baseline

if command -v fish >/dev/null; then
    expect "$(HOME=$prefix fish --no-config -c 'source share/fish/vendor_completions.d/countertop.fish
        complete -C "countertop --ba"; complete -C "countertop --view roo"' | cut -f 1)" $'--baseline\nroofline'
fi
if command -v zsh >/dev/null; then
    mkdir run-folder
    # shellcheck disable=SC2088
    expect "$(HOME=$prefix zsh -f "$root/tests/build/complete.zsh" "$prefix/share/zsh/site-functions" \
        'countertop --ba' 'countertop --asc' 'countertop --view roo' 'countertop --format=ts' 'countertop tra' \
        'countertop --baseline tra' 'countertop --ascii run' 'countertop --limit tra' \
        'countertop --filter a --filt' 'countertop --output=tra' 'bin/countertop --vi' \
        '~/bin/countertop --vi')" "countertop --baseline=
countertop --ascii
countertop --view roofline
countertop --format=tsv
countertop trace.csv
countertop --baseline trace.csv
countertop --ascii run-folder/
countertop --limit tra
countertop --filter a --filter=
countertop --output=trace.csv
bin/countertop --view=
~/bin/countertop --view="
fi
