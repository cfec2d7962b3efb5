#!/bin/sh
# Builds the C tests under the sanitizers in the folder given, and runs them.
# cmocka is not on PyPI. Where it is not installed, Debian's package is unpacked into that folder,
# which needs no root.
set -eu
mkdir -p "$1"
build=$(cd "$1" && pwd)
cmocka=$build/cmocka

has_cmocka() {
    printf '#include <%s.h>\n' setjmp stdarg stddef stdint cmocka |
        "${CC:-cc}" -I"$cmocka/usr/include" -E - >/dev/null 2>&1
}

if ! has_cmocka && command -v apt-get >/dev/null; then
    mkdir -p "$cmocka/lists/partial"
    (
        cd "$cmocka"
        set -- -qq -o Dir::State::Lists="$cmocka/lists" -o Dir::Cache="$cmocka" \
            -o APT::Sandbox::User="$(id -un)"
        apt-get "$@" update && apt-get "$@" download libcmocka0 libcmocka-dev &&
            for package in ./*.deb; do dpkg-deb -x "$package" .; done
    ) || true
fi
if ! has_cmocka; then
    echo "The C tests were NOT run: install cmocka (libcmocka-dev, or libcmocka-devel)." >&2
    [ -z "${CI:-}" ]
    exit
fi
cmake -S . -B "$build" -G Ninja -DADA_TESTS=ON -DADA_SANITIZE=ON \
    -DCMAKE_PREFIX_PATH="$cmocka/usr" >/dev/null
cmake --build "$build"
ctest --test-dir "$build" --output-on-failure
