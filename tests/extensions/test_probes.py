"""The driver asks the SDK what it has. Here the simulator's is dressed up as other SDKs."""

import os
from pathlib import Path

import pytest

from support import run, write

PRINT = """
    #include <cstdio>
    __global__ void k() { printf("%u ", __vimax3_u32(1, 2, 3) + __funnelshift_r(4, 0, 1)); }
    int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%g", rsqrtf(4) + min(1, 2)); }
"""


@pytest.fixture
def sdk(tmp_path):
    """Variables for an mcc that logs its command, runs a few lines, and adds a header."""
    # The answers start empty. The simulator's glue is shared, since it takes long to compile.
    glue = Path(os.environ["TORCHADA_CACHE_DIR"], "sim")
    glue.mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").mkdir(mode=0o700)
    (tmp_path / "cache/sim").symlink_to(glue)

    def make(lines="", header=""):
        write(tmp_path / "sdk.h", header)
        script = f"""\
            #!/bin/sh
            echo "$*" >> '{tmp_path}/log'
            {lines}
            exec "$MUSA_HOME/bin/mcc" -include '{tmp_path}/sdk.h' "$@"
        """
        write(tmp_path / "mcc", script).chmod(0o755)
        return {"PYTORCH_MCC": f"'{tmp_path}/mcc'", "TORCHADA_CACHE_DIR": tmp_path / "cache"}

    return make


def questions(tmp_path):
    return (tmp_path / "log").read_text().count("-fsyntax-only")


def test_what_the_sdk_has_is_left_to_it_and_each_sdk_is_asked_once(launch, sdk, files, tmp_path):
    files({"k.cu": PRINT})
    launch("nvcc", "k.cu", env=sdk())
    assert run(tmp_path / "a.out").stdout == "5 1.5"
    asked = questions(tmp_path)
    launch(
        "nvcc",
        "k.cu",
        env={"PYTORCH_MCC": f"'{tmp_path}/mcc'", "TORCHADA_CACHE_DIR": tmp_path / "cache"},
    )
    assert questions(tmp_path) == asked > 0

    own = """
        template <class T> __device__ T __vimax3_u32(T, T, T) { return 30; }
        inline float rsqrtf(float) { return 7; }
    """
    launch("nvcc", "k.cu", env=sdk("# another release", own))
    assert run(tmp_path / "a.out").stdout == "32 8"


def test_glibcs_vector_maths_is_hidden_only_from_an_mcc_that_fails_on_it(launch, sdk, files):
    source = "#include <math.h>\n#ifdef __DECL_SIMD_BY_GLIBC\n#error it was read\n#endif\n"
    stubs = "#include <bits/libm-simd-decl-stubs.h>\n#define __DECL_SIMD_BY_GLIBC\n"
    (_, header) = files({"k.cu": source, "glibc/bits/math-vector.h": stubs})
    last = f'set -- "$@" -isystem "{header.parent.parent}"'
    assert "it was read" in launch("nvcc", "-c", "k.cu", env=sdk(last), check=False).stderr
    header.write_text(stubs + "__SVFloat32_t unknown;")
    assert launch("nvcc", "-c", "k.cu", env=sdk(last + " # on Arm")).stderr == ""


@pytest.mark.parametrize("crashes, year", [(False, 2020), (True, 2017)])
def test_cxx20_is_kept_unless_it_fails_on_torchs_headers(launch, sdk, files, crashes, year):
    source = f"#if 0\n#include <ATen/ATen.h>\n#endif\nstatic_assert(__cplusplus / 100 == {year});"
    files({"k.cu": source, "torch/include/ATen/ATen.h": ""})
    crash = f"case $* in *torch/include*++20*syntax-only*) exit {139 * crashes};;"
    crash += " *torch/include*syntax-only*) exit;; esac"
    result = launch("nvcc", "-c", "-std=c++20", "-Itorch/include", "k.cu", env=sdk(crash))
    assert ("[older-standard]" in result.stderr) == crashes


def test_cxx20_with_pairs_and_sglangs_views_builds(nvcc, files, tmp_path):
    source = """
        #include <algorithm>
        #include <array>
        #include <ranges>
        namespace stdr = std::ranges;
        namespace stdv = stdr::views;
        constexpr auto map = [] {
            constexpr auto all = std::to_array<std::pair<int, const char *>>({{2, "a"}, {4, "b"}});
            return all;
        }();
        int main() {
            int sum = 0;
            constexpr int last = stdr::max(map | stdv::keys);
            for (const int i : stdv::iota(2, last)) sum += i;
            return sum;
        }
    """
    files({"k.cu": source})
    nvcc("-std=c++20", "--torchada-rules=sglang", "k.cu")
    assert run(tmp_path / "a.out", check=False).returncode == 5


def test_the_toolkit_offers_only_the_libraries_that_the_sdk_has(launch):
    home = launch("printenv", "CUDA_HOME").stdout.strip()
    offered = {*os.listdir(f"{home}/include"), *os.listdir(f"{home}/lib64")}
    assert {"cuda_runtime.h", "cublas_v2.h", "libcublas.so", "libcublasLt.so"} <= offered
    assert not {"nccl.h", "libnccl.so", "cudnn.h", "libcudnn.so"} & offered
