#!/usr/bin/env bash
# Runs each "$ countertop" line of the documents' console blocks, and compares what it prints, and any picture
# that it draws, with what the document has. Then checks that every relative link leads somewhere, and that the
# pictures of the explorer show today's screens.
#
#   test_docs.sh BUILD_FOLDER DRAW_SCREENS
set -euo pipefail

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
PATH=$(realpath "$1"):$PATH
draw_screens=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$root/samples" samples
mkdir docs
export LC_ALL=C.UTF-8
status=0 count=0

fail() { echo "$*" >&2; status=1; }

for document in "$root/README.md" "$root"/docs/*.md; do
    awk '/^```/ { inside = $0 == "```console"; next } inside' "$document" >expected
    while IFS= read -r line; do
        [[ $line == '$ '* ]] || continue
        while [[ $line == *\\ ]] && IFS= read -r more; do line+=$'\n'$more; done
        printf '%s\n' "$line"
        bash -c "${line#$ }" </dev/null 2>errors || cat errors
        count=$((count + 1))
    done <expected >printed
    diff -u expected printed || fail "$document: the program prints something else"
    while read -r target; do
        [[ -e $(dirname "$document")/$target ]] || fail "$document: no such file: $target"
    done < <(grep -oE '\]\([^)#:]+[)#]' "$document" | sed -E 's/^..|.$//g')
done

"$draw_screens" docs
for picture in "$root"/docs/*.svg; do
    cmp "$picture" "docs/${picture##*/}" || fail "$picture is stale: run ./build.sh pictures"
done
((count >= 3)) || fail "only $count commands were found"
exit "$status"
