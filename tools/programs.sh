#!/bin/sh
# Installs each program named that is missing: from the system's packages if it may, or else from
# conda-forge, into the virtual environment. `clang` is any clang from 14 on.
# Usage: tools/programs.sh VENV [clang|clang-14|g++-12|pkg-config]...
set -eu
venv=$(cd "$1" && pwd)
shift

has_clang() {
    for program in ${TORCHADA_SIM_CLANG:-} $(seq -f clang-%g 14 30) clang; do
        release=$("$program" -dumpversion 2>/dev/null) || continue
        [ "${release%%.*}" -ge 14 ] && return
    done
    return 1
}

# conda-forge's comes with its OpenMP, which is a package apart in a system's.
has_clang_14() {
    [ -x "$venv/bin/clang-14" ] || clang-14 -fopenmp -include omp.h -E -xc /dev/null >/dev/null 2>&1
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
    [ "$(id -u)" = 0 ] || set -- sudo -n "$@"
    "$@" >/dev/null
}

# shellcheck disable=SC2086 # these are lists of packages
install() {
    name=$1 debian=$2 conda=$3 conda_name=$4
    echo "Installing $name." >&2
    command -v apt-get >/dev/null && apt_get update &&
        apt_get install --no-install-recommends $debian && return
    "$(dirname "$0")/conda-forge.sh" "$venv/conda/$name" $conda &&
        ln -sf "../conda/$name/bin/$conda_name" "$venv/bin/$name" && return
    echo "That failed. Install $name ('sudo apt-get install $debian'), and try again." >&2
    exit 1
}

install_clang() {
    install clang-14 "clang-14 libomp-14-dev" "clang=14 llvm-openmp" clang-14
}

for wanted; do
    case $wanted in
    clang) has_clang || install_clang ;;
    clang-14) has_clang_14 || install_clang ;;
    g++-12) command -v g++-12 >/dev/null || install g++-12 g++-12 gxx=12 g++ ;;
    pkg-config)
        command -v pkg-config >/dev/null || install pkg-config pkg-config pkg-config pkg-config
        ;;
    *) echo "$0 does not know '$wanted'." >&2 && exit 2 ;;
    esac
done
