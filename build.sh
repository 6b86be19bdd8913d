#!/usr/bin/env bash
# Installs what is missing, builds in build/, and then runs the program, its tests or its benchmark, packs it,
# redraws the documents' pictures, or measures what the tests cover.
# Standard input and output belong to what is run, so every step before that keeps away from them.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
build=$root/build
least_coverage=90
samples=(mi200-mixbench-timestamps mi100-vcopy-channels power5-groups mummi-spmz-systemg mummi-stream-mira)

usage() {
    cat <<'END'
usage: ./build.sh run [ARGS]     build countertop and start it; without ARGS it opens the samples
       ./build.sh test [ARGS]    build and run the tests; ARGS go to ctest
       ./build.sh bench [ARGS]   build and run the benchmark; see ./build.sh bench --help
       ./build.sh coverage       run the tests in build-coverage, and print the share of src/ that they reach
       ./build.sh pictures       redraw the pictures of the README and the documents
       ./build.sh package        make a .deb and a static program in build/packages
CMAKE_ARGS in the environment holds further options for CMake, such as -DCOUNTERTOP_WITH_ZSTD=OFF.
END
}

say() { echo "build.sh: $*" >&2; }
die() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

# Prints the values of the CMake cache entries whose names match a regular expression.
cached() {
    [[ ! -f $build/CMakeCache.txt ]] || sed -nE "s/^$1:[A-Z]+=//p" "$build/CMakeCache.txt"
}

switched_off() {
    [[ $(cached "$1") == OFF || " ${CMAKE_ARGS-} " == *" -D$1=OFF "* ]]
}

find_compiler() {
    local candidate
    for candidate in "$(cached CMAKE_C_COMPILER)" "${CC-}" cc gcc clang; do
        if has "${candidate%% *}"; then echo "${candidate%% *}"; return; fi
    done
}

# Looks where CMake will: under its prefixes, where it found headers before, and on the compiler's own path.
has_header() {
    local header=$1 compiler=$2 prefixes folders folder
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}"
    mapfile -t folders < <(cached '[A-Za-z0-9_]+_INCLUDE_(DIR|PATH)')
    [[ -n $compiler ]] || prefixes+=(/usr /usr/local)
    for folder in "${prefixes[@]/%//include}" "${folders[@]}"; do
        if [[ -f $folder/$header ]]; then return 0; fi
    done
    [[ -n $compiler ]] && "$compiler" -E -DPCRE2_CODE_UNIT_WIDTH=8 -x c - <<<"#include <$header>" &>/dev/null
}

# The generator of an existing build folder stands.
generator() {
    local name
    name=$(cached CMAKE_GENERATOR)
    name=${name:-${CMAKE_GENERATOR-}}
    if [[ -n $name ]]; then echo "$name"; elif has ninja; then echo Ninja; else echo "Unix Makefiles"; fi
}

# Prints the Debian packages that a command lacks, one to a line.
missing_packages() {
    local command=$1 compiler library
    local libraries=(stdio.h:libc6-dev curses.h:libncurses-dev csv.h:libcsv-dev pcre2.h:libpcre2-dev)
    switched_off COUNTERTOP_WITH_ZLIB || libraries+=(zlib.h:zlib1g-dev)
    switched_off COUNTERTOP_WITH_ZLIB || switched_off COUNTERTOP_WITH_ISAL || libraries+=(isa-l.h:libisal-dev)
    switched_off COUNTERTOP_WITH_ZSTD || libraries+=(zstd.h:libzstd-dev)
    switched_off COUNTERTOP_WITH_SQLITE || libraries+=(sqlite3.h:libsqlite3-dev)
    switched_off COUNTERTOP_WITH_JSON || libraries+=(jsmn.h:libjsmn-dev)
    [[ $command != test && $command != coverage && $command != pictures ]] || libraries+=(cmocka.h:libcmocka-dev)

    compiler=$(find_compiler)
    if [[ -z $compiler ]] || { [[ $command == coverage ]] && ! { has gcc && has gcov; }; }; then echo gcc; fi
    case $(generator) in
    *Ninja*) has ninja || has "$(cached CMAKE_MAKE_PROGRAM)" || echo ninja-build ;;
    *) has make || has gmake || echo make ;;
    esac
    has cmake || echo cmake
    for library in "${libraries[@]}"; do
        has_header "${library%:*}" "$compiler" || echo "${library#*:}"
    done
    [[ $command != test && $command != coverage ]] || has tmux || echo tmux
    [[ $command != bench ]] || has python3 || echo python3
    [[ $command != package ]] || has dpkg-shlibdeps || echo dpkg-dev
    [[ $command != package ]] || has file || echo file
    [[ $command != package ]] || switched_off COUNTERTOP_WITH_DEMANGLER || has g++ || echo g++
}

# Without apt the package names would mean nothing, and CMake says what it cannot find.
install_missing() {
    local packages as_root=(env DEBIAN_FRONTEND=noninteractive)
    has apt-get || return 0
    mapfile -t packages < <(missing_packages "$1")
    ((${#packages[@]} > 0)) || return 0
    if [[ $(id -u) != 0 ]]; then
        say "missing: ${packages[*]}"
        if ! has sudo || ! sudo true; then
            die "installing needs root; ask an administrator to run: apt-get install ${packages[*]}"
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    say "installing ${packages[*]}"
    "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the package lists as they are"
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${packages[@]}" ||
        die "could not install ${packages[*]}"
}

is_optimised() {
    [[ $(cached CMAKE_BUILD_TYPE) == Rel* ]]
}

# CMake refuses a cache that was written for another folder, as after moving or copying the project.
forget_foreign_cache() {
    if [[ -f $build/CMakeCache.txt && ! $(cached CMAKE_CACHEFILE_DIR) -ef $build ]]; then
        rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
    fi
}

# The tests and the benchmark always configure, to find what has been installed since the last time.
configure() {
    local command=$1 options
    has cmake || die "CMake 3.16 or later is needed"
    read -ra options <<<"${CMAKE_ARGS-}"
    [[ $command == run ]] || options+=(-DCOUNTERTOP_TESTS=ON)
    if [[ $command == coverage ]]; then
        # Threads that update a plain counter at once would spoil it.
        options+=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=gcc
            "-DCMAKE_C_FLAGS_RELEASE=-O0 --coverage -fprofile-update=atomic")
    elif ! is_optimised; then
        options+=(-DCMAKE_BUILD_TYPE=Release)
    fi
    [[ -f $build/CMakeCache.txt ]] || options+=(-G "$(generator)")
    if ((${#options[@]} > 0)) || [[ ! -f $build/cmake_install.cmake ]]; then
        cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}"
    fi
}

cores() {
    local count
    count=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
    echo $((count < 8 ? count : 8)) # a login node is shared
}

# Says nothing when there is nothing to do.
compile() {
    local idle='Built target|no work to do|Re-checking globbed|Consolidate compiler generated'
    cmake --build "$build" --config Release --parallel "$(cores)" --target "$@" |
        { grep --line-buffered -Ev "$idle" || true; }
}

# prepare COMMAND TARGET...
prepare() {
    forget_foreign_cache
    install_missing "$1"
    configure "$1"
    compile "${@:2}"
} </dev/null >&2

# built FOLDER NAME: a generator with several configurations puts a program one folder down.
built() {
    if [[ $(generator) == *Multi-Config ]]; then echo "$1/Release/$2"; else echo "$1/$2"; fi
}

run_program() {
    prepare run countertop
    if (($# == 0)); then
        local files=(synthetic-mi300x "${samples[@]/%/.txt}" synthetic-pytorch synthetic-mummi.txt)
        set -- "${files[@]/#/$root/samples/}"
    fi
    exec "$(built "$build" countertop)" "$@"
}

# To ctest, a program that skipped some of its cases has simply passed.
show_skipped_cases() {
    local log=$build/Testing/Temporary/LastTest.log
    [[ -f $log ]] || return 0
    awk '/^[0-9]+\/[0-9]+ Test: / { program = $3 }
         /^\[  SKIPPED \] [a-zA-Z_0-9]+$/ && !seen[program, $4]++ { print "skipped: " program ": " $4 }' "$log"
}

run_tests() {
    local status=0
    (cd "$build" && ctest -C Release --parallel "$(cores)" --output-on-failure --no-tests=error "$@") ||
        status=$?
    show_skipped_cases
    return "$status"
}

# Reads gcov's listings, in which a line of a header may come several times. Fails below the least coverage.
report_coverage() {
    UNCOVERED=$build/uncovered.txt awk -F : -v sources="$root/src/" -v least="$least_coverage" '
        function row(name, hit, all) { return sprintf("%-8s %6d of %6d lines %5.1f %%", name, hit, all, 100 * hit / all) }
        $2 + 0 == 0 && $3 == "Source" {
            path = substr($0, index($0, "Source:") + 7)
            file = index(path, sources) == 1 ? substr(path, length(sources) + 1) : ""
        }
        file != "" && $2 + 0 > 0 && $1 ~ /^ *([0-9]+\*?|#####)$/ { runs[file ":" ($2 + 0)] += $1 }
        END {
            order = "sort -t : -k 1,1 -k 2n >\"$UNCOVERED\""
            for (line in runs) {
                module = substr(line, 1, index(line, "/") - 1)
                lines[module]++
                all++
                if (runs[line] > 0) { reached[module]++; hit++ } else print "src/" line | order
            }
            close(order)
            if (all == 0) exit 1
            for (module in lines) print row(module, reached[module], lines[module]) | "sort"
            close("sort")
            print row("total", hit, all)
            exit 100 * hit < least * all
        }'
}

measure_coverage() {
    local status=0
    build=$root/build-coverage
    prepare coverage all
    find "$build" -name '*.gcda' -delete
    run_tests "$@" || status=$?
    : >"$build/uncovered.txt"
    find "$build/src" -name '*.gcno' -exec gcov --stdout {} + 2>"$build/gcov.log" | report_coverage ||
        die "less than $least_coverage % is covered; see $build/uncovered.txt and gcov.log"
    say "the lines that no test reached are listed in $build/uncovered.txt"
    return "$status"
}

run_benchmark() {
    local tools=$build/tests/bench
    prepare bench countertop bench_tools
    exec python3 "$root/tests/bench/bench.py" --countertop "$(built "$build" countertop)" \
        --tools "$(built "$tools" "")" --data "$build/bench-data" "$@"
}

draw_pictures() {
    prepare pictures countertop draw_screens
    cd "$root"
    "$(built "$build/tests" draw_screens)" docs
    "$(built "$build" countertop)" samples/synthetic-mi300x --no-config --view timeline --output docs/timeline.svg
}

case ${1-} in
run) run_program "${@:2}" ;;
test) prepare test all; run_tests "${@:2}" ;;
coverage) measure_coverage "${@:2}" ;;
bench) run_benchmark "${@:2}" ;;
pictures) draw_pictures ;;
package) prepare package countertop; exec bash "$root/packaging/package.sh" "$build" ;;
-h | --help | help) usage ;;
*) usage >&2; exit 2 ;;
esac
