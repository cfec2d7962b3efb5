"""The simulator's mcc is evidence only if CUDA fails on it. tests/c/sim runs its kernels."""

import re

import pytest

from support import run, write

CUDA_NAMES = [
    "cudaMalloc",
    "cudaSuccess",
    "cudaStream_t",
    "CUstream",
    "CUDART_VERSION",
    "__CUDACC__",
    "__CUDA_ARCH__",
    "__nv_bfloat16",
    "nv_bfloat162",
]


@pytest.fixture
def mcc(package, tmp_path):
    def call(text, *options, name="k.mu"):
        write(tmp_path / name, text)
        program = package / "_sim/sdk/bin/mcc"
        return run(program, name, *options, env={"LC_ALL": "C"}, cwd=tmp_path, check=False)

    return call


def test_an_unported_name_fails_to_compile(mcc):
    uses = "".join(f"void f{i}() {{ sizeof({name}); }}\n" for i, name in enumerate(CUDA_NAMES))
    result = mcc(f"#include <musa_bf16.h>\n#include <musa.h>\n{uses}", "-fsyntax-only")
    assert re.findall(r"error: '(\w+)' was not declared", result.stderr) == CUDA_NAMES


def test_the_sdk_holds_no_name_that_the_porter_renames(nvcc, package):
    renamed = {line.split("\t")[0] for line in nvcc("--torchada-names").stdout.splitlines()}
    assert {"cudaMalloc", "cuda_runtime.h"} <= renamed
    for folder in ("sdk/include", "torch_musa/include"):
        headers = list((package / "_sim" / folder).rglob("*.h*"))
        assert headers
        for header in headers:
            code = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", header.read_text())
            assert not renamed & {header.name, *re.findall(r"\w+", code)}, header


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("k.cu", [], "this is CUDA"),
        ("k.mu", ["-x", "cu"], "language not recognized"),
        ("k.mu", ["-gencode=arch=compute_80,code=sm_80"], "error"),
        ("k.mu", ["--expt-relaxed-constexpr"], "expt-relaxed-constexpr"),
        ("k.mu", ["--offload-arch=sm_80"], "unsupported MUSA gpu architecture"),
    ],
)
def test_nvccs_command_line_is_refused(mcc, name, options, message):
    result = mcc("", "-c", *options, name=name)
    assert result.returncode == 1 and message in result.stderr


def test_a_kernel_for_another_card_does_not_run(mcc, tmp_path):
    program = """
        __global__ void speak() { printf("ran on %d, ", __MUSA_ARCH__); }
        int main() { speak<<<1, 1>>>(); puts(musaGetErrorName(musaGetLastError())); }
    """
    assert mcc(program, "--offload-arch=mp_22", "-lmusart").returncode == 0
    assert run(tmp_path / "a.out").stdout == "musaErrorNoKernelImageForDevice\n"
    assert mcc(program, "--offload-arch=mp_31", "--offload-arch=mp_22", "-lmusart").returncode == 0
    assert run(tmp_path / "a.out").stdout == "ran on 310, musaSuccess\n"


def test_native_sources_get_the_vendors_few_aliases_from_our_include_folder(mcc, package):
    source = """
        #include <cuda_bf16.h>
        #include <cuda_runtime.h>
        __nv_bfloat162 pair;
        bool describe(cudaDeviceProp *card, cudaStream_t) {
            cudaError_t error = cudaGetDeviceProperties(card, 0);
            return error == cudaSuccess;
        }
        """
    assert mcc(source, "-fsyntax-only").returncode != 0
    result = mcc(source, "-fsyntax-only", f"-I{package}/csrc/stable_compat")
    assert result.returncode == 0, result.stderr
