#!/usr/bin/env bash
# package.sh BUILD_FOLDER: makes a .deb of that build, and a static program with its notices, in BUILD_FOLDER/packages.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$(readlink -f "$1")
packages=$build/packages
read -ra options <<<"${CMAKE_ARGS-}"

# The copyright file of the Debian package that each linked archive, or header, came from.
library_notices() {
    local library package
    for library in "$@"; do
        package=$(dpkg-query --search "$(readlink -f "$library")")
        package=${package%%[:,]*}
        printf '\n==== %s, from %s\n\n' "${library##*/}" "$(dpkg-query --show --showformat \
            "Debian's source package \${source:Package} \${source:Version}\n" "$package" | head -n 1)"
        cat "/usr/share/doc/$package/copyright"
    done
}

make_static() {
    local name folder libraries
    cmake -S "$root" -B "$build/static" --log-level=WARNING "${options[@]}" -DCOUNTERTOP_STATIC=ON -DCOUNTERTOP_TESTS=OFF
    cmake --build "$build/static" --parallel "$(nproc)" --target countertop
    name=$("$build/static/countertop" --version | tr ' ' -)-static-$(uname -m)
    folder=$packages/$name
    mkdir -p "$folder/source"
    strip -o "$folder/countertop" "$build/static/countertop"
    mapfile -t libraries < <(sed -nE 's/^[A-Za-z0-9_]+_LIBRARY:FILEPATH=(.*\.a)$/\1/p' "$build/static/CMakeCache.txt" |
        grep -Ev 'cmocka|libform' | sort -u
        sed -nE 's|^jsmn_INCLUDE_DIR:PATH=(.*)|\1/jsmn.h|p' "$build/static/CMakeCache.txt")
    {
        cat "$root/packaging/NOTICE" "$root/LICENSE"
        library_notices "${libraries[@]}" "$("${CC:-cc}" -print-file-name=libc.a)"
    } >"$folder/NOTICE"
    cp /usr/share/common-licenses/LGPL-2.1 "$folder"
    cp -r "$root"/{CMakeLists.txt,LICENSE,README.md,CHANGELOG.md,docs,include,man,packaging,src,themes} "$folder/source"
    tar -C "$packages" --owner=0 --group=0 -czf "$folder.tar.gz" "$name"
}

rm -rf "$packages"
cpack -G DEB --config "$build/CPackConfig.cmake" -B "$packages" >&2
rm -rf "$packages/_CPack_Packages"
make_static >&2
find "$packages" -maxdepth 2 -type f \( -name '*.deb' -o -name '*.tar.gz' -o -name countertop \) | sort
