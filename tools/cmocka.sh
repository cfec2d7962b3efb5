#!/bin/sh
# cmocka is not on PyPI. Unless the system has it, this puts Debian's or conda-forge's in FOLDER/usr,
# which needs no root. With a second argument, such as arm64, it is Debian's for that architecture.
# Usage: tools/cmocka.sh FOLDER [ARCHITECTURE]
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
foreign=${2:-}

[ -f "$folder/usr/include/cmocka.h" ] && exit
[ -z "$foreign" ] && pkg-config --exists cmocka 2>/dev/null && exit

from_debian() (
    command -v apt-get >/dev/null || return
    architecture=${foreign:-$(dpkg --print-architecture)}
    set -- -qq -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder" \
        -o APT::Sandbox::User="$(id -un)" \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
    mkdir -p "$folder/lists/partial" && cd "$folder" &&
        apt-get "$@" update && apt-get "$@" download libcmocka0 libcmocka-dev &&
        dpkg-deb -x libcmocka0_*.deb . && dpkg-deb -x libcmocka-dev_*.deb .
)

from_conda_forge() {
    [ -z "$foreign" ] && "$(dirname "$0")/conda-forge.sh" "$folder/usr" cmocka=2.0
}

echo "Fetching cmocka." >&2
from_debian || from_conda_forge || {
    echo "The C tests need cmocka: install libcmocka-dev, or libcmocka-devel." >&2
    exit 1
}
