#!/bin/sh
# Installs packages of conda-forge's into a folder of their own.
# Usage: tools/conda-forge.sh FOLDER PACKAGE...
set -eu
for program in micromamba mamba conda; do
    command -v "$program" >/dev/null &&
        exec "$program" create --yes --override-channels --channel conda-forge --prefix "$@"
done
echo "There is no micromamba, mamba or conda to install from conda-forge with." >&2
exit 1
