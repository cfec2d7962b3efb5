#!/bin/sh
# Builds torch-scatter's sdist from PyPI, unedited, for the simulated card, in the folder given, and
# compares it with the CPU. The build takes a quarter of an hour on one core, and is kept.
set -eu
mkdir -p "$1/tripwire/bin"
folder=$(cd "$1" && pwd)

# This nvcc stands where NVIDIA's would: on PATH, and in CUDA_HOME. The tests see if it ever ran.
cat >"$folder/tripwire/bin/nvcc" <<'END'
#!/bin/sh
echo "$@" >>"$0.calls"
exit 1
END
chmod +x "$folder/tripwire/bin/nvcc"

if [ ! -d "$folder/site/torch_scatter" ]; then
    echo "Building torch-scatter; the log is $folder/build.log"
    PATH=$folder/tripwire/bin:$PATH CUDA_HOME=$folder/tripwire \
        torchada run --sim python -m pip install --verbose --no-build-isolation --no-cache-dir \
        --no-deps --no-binary torch-scatter --target "$folder/site" torch-scatter==2.1.2 \
        >"$folder/build.log" 2>&1 || { tail -n 40 "$folder/build.log" && exit 1; }
fi
TORCH_SCATTER_BUILD=$folder python -m pytest tests/extensions/test_torch_scatter.py
