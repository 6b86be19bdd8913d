#!/usr/bin/env bash
# Runs a copy of build.sh on made-up machines. PATH holds only mock commands and a few plain tools, so nothing
# is installed, and the mocks write their calls to a log. The last cases build a tiny project with real CMake.
set -euo pipefail

script=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../build.sh
scratch=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
project="$scratch/a project"
bin=$scratch/bin
log=$scratch/log

# mock NAME [SCRIPT]
mock() {
    rm -f "$bin/$1"
    printf '#!%s\necho "%s $*" >>"%s"\n%s\n' "$BASH" "$1" "$log" "${2-}" >"$bin/$1"
    chmod +x "$bin/$1"
}

lacking_headers() {
    mock cc "read -r line; for header in $*; do [[ \$line != *\"<\$header>\" ]] || exit 1; done"
}

as_user() {
    mock id 'echo 1000'
}

# A Debian machine with everything installed, where the user is root.
new_machine() {
    local tool
    rm -rf "$project" "$bin"
    mkdir -p "$project/build" "$bin"
    : >"$log"
    cp "$script" "$project"
    for tool in awk cat dirname env grep nproc readlink rm sed; do ln -s "$(command -v $tool)" "$bin"; done
    for tool in apt-get cc ctest make python3 tmux; do mock $tool; done
    mock cmake 'cat >/dev/null; echo chatter'
    mock id 'echo 0'
    # shellcheck disable=SC2016
    mock countertop 'printf "%s\n" "$PWD" "$@"; cat'
    mv "$bin/countertop" "$project/build"
}

# try [NAME=VALUE]... COMMAND [ARGS]: sets status, output and messages.
try() {
    local settings=()
    while [[ ${1-} == *=* ]]; do settings+=("$1"); shift; done
    status=0
    output=$(cd "$scratch" && env -i PATH="$bin" "${settings[@]}" "$BASH" "$project/build.sh" "$@" \
        2>"$scratch/messages" <<<"${input-}") || status=$?
    messages=$(<"$scratch/messages")
    calls=$(<"$log")
}

fail() {
    printf '%s\n' "FAILED at line ${BASH_LINENO[1]}: $1" "messages: $messages" >&2
    exit 1
}

expect_equal() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }
expect_in() { [[ $1 == *"$2"* ]] || fail "'$2' is not in '$1'"; }
expect_not_in() { [[ $1 != *"$2"* ]] || fail "'$2' is in '$1'"; }

test_arguments_folder_and_streams_reach_the_program() {
    input=piped try run --format csv "a b.csv" -
    expect_equal "$status" 0
    expect_equal "$output" "$(printf '%s\n' "$scratch" --format csv "a b.csv" - piped)"
    expect_in "$messages" chatter
    expect_in "$calls" "--target countertop"
    expect_not_in "$calls" apt-get
}

test_without_arguments_the_samples_open() {
    try run
    expect_equal "$output" "$(printf '%s\n' "$scratch" "$project"/samples/synthetic-mi300x \
        "$project"/samples/{mi200-mixbench-timestamps,\
mi100-vcopy-channels,power5-groups,mummi-spmz-systemg,mummi-stream-mira}.txt \
        "$project"/samples/synthetic-{pytorch,mummi.txt})"
}

test_root_installs_only_what_is_missing() {
    lacking_headers csv.h zstd.h cmocka.h
    rm "$bin/make" "$bin/tmux"
    try run x
    expect_equal "$status" 0
    expect_in "$messages" "installing make libcsv-dev libzstd-dev"$'\n'
    expect_in "$calls" "apt-get update"
    expect_in "$calls" "--no-install-recommends make libcsv-dev libzstd-dev"$'\n'
}

test_a_format_that_is_switched_off_needs_no_library() {
    lacking_headers sqlite3.h jsmn.h
    try run x
    expect_in "$messages" "installing libsqlite3-dev libjsmn-dev"$'\n'
    try CMAKE_ARGS=-DCOUNTERTOP_WITH_SQLITE=OFF run x
    expect_in "$messages" "installing libjsmn-dev"$'\n'
    try CMAKE_ARGS=-DCOUNTERTOP_WITH_JSON=OFF run x
    expect_in "$messages" "installing libsqlite3-dev"$'\n'
}

test_the_fast_inflater_is_needed_only_for_gzip() {
    lacking_headers isa-l.h
    try CMAKE_ARGS=-DCOUNTERTOP_WITH_ISAL=OFF run x
    try CMAKE_ARGS=-DCOUNTERTOP_WITH_ZLIB=OFF run x
    expect_not_in "$calls" apt-get
    try run x
    expect_in "$messages" "installing libisal-dev"$'\n'
}

test_a_bare_machine_gets_its_tools() {
    rm "$bin/cc" "$bin/make" "$bin/cmake"
    try run x
    expect_in "$calls" "--no-install-recommends gcc make cmake"
}

test_a_user_installs_through_sudo() {
    as_user
    mock sudo '"$@"'
    lacking_headers pcre2.h
    try run x
    expect_equal "$status" 0
    expect_in "$calls" "sudo env DEBIAN_FRONTEND=noninteractive apt-get install"
    expect_in "$messages" "installing libpcre2-dev"
}

test_without_sudo_the_packages_are_named() {
    as_user
    lacking_headers curses.h zlib.h
    try run x
    expect_equal "$status" 1
    expect_in "$messages" "apt-get install libncurses-dev zlib1g-dev"
    expect_not_in "$calls" apt-get
    expect_not_in "$calls" cmake
}

test_a_refusing_sudo_is_like_none() {
    as_user
    mock sudo 'exit 1'
    lacking_headers csv.h
    try run x
    expect_equal "$status" 1
    expect_in "$messages" "apt-get install libcsv-dev"
    expect_not_in "$calls" apt-get
}

test_a_failed_installation_stops() {
    mock apt-get 'exit 100'
    lacking_headers csv.h
    try run x
    expect_equal "$status" 1
    expect_in "$messages" "could not install libcsv-dev"
    expect_not_in "$calls" cmake
}

test_what_came_by_other_means_is_enough() {
    lacking_headers csv.h zstd.h
    mv "$bin/cc" "$bin/clang"
    mv "$bin/make" "$bin/ninja"
    mkdir -p "$scratch/prefix/include"
    touch "$scratch/prefix/include/csv.h"
    try CMAKE_PREFIX_PATH="/nowhere:$scratch/prefix" CMAKE_ARGS=-DCOUNTERTOP_WITH_ZSTD=OFF run x
    expect_not_in "$calls" apt-get
    expect_in "$calls" "-DCOUNTERTOP_WITH_ZSTD=OFF"
    expect_in "$calls" "-G Ninja"
}

test_other_systems_go_straight_to_cmake() {
    rm "$bin/apt-get"
    as_user
    lacking_headers csv.h
    try run x
    expect_equal "$status" 0
    expect_in "$calls" "cmake --build"
}

test_a_failed_build_runs_nothing() {
    # shellcheck disable=SC2016
    mock cmake '[[ $1 != --build ]]'
    try run x
    expect_equal "$status" 1
    expect_equal "$output" ""
}

test_the_tests_need_more_and_show_skips() {
    lacking_headers cmocka.h
    rm "$bin/tmux"
    mock ctest 'exit 8'
    mkdir -p "$project/build/Testing/Temporary"
    printf '%s\n' "3/9 Test: read_load" "[  SKIPPED ] test_real" "[  SKIPPED ] 1 test(s), listed below:" \
        "[  SKIPPED ] test_real" >"$project/build/Testing/Temporary/LastTest.log"
    try test -R read
    expect_equal "$status" 8
    expect_in "$messages" "installing libcmocka-dev tmux"
    expect_in "$calls" "-R read"
    expect_equal "$output" "skipped: read_load: test_real"
}

test_the_benchmark_gets_its_arguments() {
    try bench --scale 0.1
    expect_in "$calls" "--data $project/build/bench-data --scale 0.1"
}

test_packing_needs_the_tools_of_debian() {
    mock bash
    try package
    expect_equal "$status" 0
    expect_in "$messages" "installing dpkg-dev file g++"$'\n'
    expect_in "$calls" "bash $project/packaging/package.sh $project/build"
}

test_coverage_needs_gcov_beside_what_the_tests_need() {
    lacking_headers cmocka.h
    mock apt-get 'exit 100'
    try coverage
    expect_in "$messages" "installing gcc libcmocka-dev"$'\n'
}

test_an_unknown_command_is_wrong_usage() {
    try frobnicate
    expect_equal "$status" 2
    expect_in "$messages" usage:
}

# The mock apt-get stays first on PATH, whatever this machine lacks.
use_real_cmake() {
    find "$bin" -type f ! -name apt-get ! -name id -delete
    rm -r "$project/build"
    cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.16)
project(tiny C)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(countertop ${sources})
END
    cat >"$project/main.c" <<'END'
#include <stdio.h>
int main(void)
{
#ifdef __OPTIMIZE__
    puts("optimised");
#endif
}
END
}

test_any_generator_builds_optimised_and_then_quietly() {
    local generator generators=()
    if command -v make >/dev/null; then generators+=("Unix Makefiles"); fi
    if command -v ninja >/dev/null; then generators+=(Ninja); fi
    if command -v ninja >/dev/null && [[ $(cmake --help) == *Multi-Config* ]]; then
        generators+=("Ninja Multi-Config")
    fi
    for generator in "${generators[@]}"; do
        use_real_cmake
        cmake -S "$project" -B "$project/build" -G "$generator" -DCMAKE_BUILD_TYPE=Debug >/dev/null
        try PATH="$bin:$PATH" run x
        expect_equal "$output" optimised
        try PATH="$bin:$PATH" run x
        expect_equal "$output$messages" optimised
    done
}

test_a_moved_project_is_configured_again() {
    use_real_cmake
    try PATH="$bin:$PATH" run x
    mv "$project" "$scratch/moved"
    project=$scratch/moved try PATH="$bin:$PATH" run x
    expect_equal "$output" optimised
}

# Fails, after saying so, unless this machine has the programs.
machine_has() {
    local program
    for program in "$@"; do
        command -v "$program" >/dev/null || { echo "skipped, for want of $program:"; return 1; }
    done
}

test_both_packages_hold_a_program_that_runs() {
    machine_has dpkg-shlibdeps file cpack || return 0
    use_real_cmake
    cp -r "${script%/*}"/{LICENSE,README.md,CHANGELOG.md,docs,man,packaging,themes} "$project"
    mkdir "$project"/{include,src}
    printf '%s\n' '#include <stdio.h>' 'int main(void) { puts("countertop 1"); }' >"$project/main.c"
    printf '%s\n' 'if(COUNTERTOP_STATIC)' 'target_link_options(countertop PRIVATE -static)' 'endif()' \
        'include(GNUInstallDirs)' 'include(packaging/install.cmake)' >>"$project/CMakeLists.txt"
    try PATH="$bin:$PATH" package
    expect_equal "$status" 0
    local name
    name=countertop-1-static-$(uname -m)
    expect_in "$output" "$project/build/packages/$name.tar.gz"
    dpkg-deb --extract "$(grep '\.deb$' <<<"$output")" "$project/unpacked"
    tar -C "$project/unpacked" -xf "$project/build/packages/$name.tar.gz"
    expect_equal "$("$project/unpacked/usr/bin/countertop")" "countertop 1"
    expect_equal "$("$project/unpacked/$name/countertop")" "countertop 1"
    expect_in "$(file "$project/unpacked/$name/countertop")" "statically linked"
    expect_in "$(<"$project/unpacked/$name/NOTICE")" "==== libc.a, from Debian's source package glibc"
    expect_in "$(ls "$project/unpacked/$name")" LGPL-2.1
}

# Of the ten lines with code, the plain test reaches eight and the other one more.
test_coverage_is_summed_by_module_and_has_a_floor() {
    machine_has gcc gcov || return 0
    use_real_cmake
    mkdir -p "$project"/src/{app,base}
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(tiny C)' 'add_subdirectory(src)' 'enable_testing()' \
        'add_test(NAME plain COMMAND tiny)' 'add_test(NAME other COMMAND tiny x)' >"$project/CMakeLists.txt"
    echo 'add_executable(tiny app/main.c base/used.c base/unused.c)' >"$project/src/CMakeLists.txt"
    printf '%s\n' 'int used(void);' 'int main(int count, char **words) {' 'if (count > 1)' 'used();' \
        'used();' 'used();' 'used();' 'used();' 'return 0; }' >"$project/src/app/main.c"
    echo 'int used(void) { return 0; }' >"$project/src/base/used.c"
    echo 'int unused(void) { return 0; }' >"$project/src/base/unused.c"
    try PATH="$bin:$PATH" coverage
    expect_equal "$status" 0
    expect_equal "$(tail -n 3 <<<"$output" | tr -s ' ')" \
        $'app 8 of 8 lines 100.0 %\nbase 1 of 2 lines 50.0 %\ntotal 9 of 10 lines 90.0 %'
    try PATH="$bin:$PATH" coverage -R plain
    expect_equal "$status" 1
    expect_in "$messages" "less than 90 % is covered"
    expect_equal "$(<"$project/build-coverage/uncovered.txt")" $'src/app/main.c:4\nsrc/base/unused.c:1'
}

for test in $(compgen -A function test_); do
    new_machine
    $test
    echo "ok $test"
done
