"""Builds that know nothing of torch, and call nvcc themselves."""

import os
import sys

import pytest

from support import TORCHADA, run, write

MAKEFILE = """\
NVCC ?= nvcc
FLAGS = -O1 -std=c++17 -arch=sm_80 -rdc=true -Iinclude -MMD -Xcompiler -Wall

sum: main.o libsum.a
\t$(CUDA_HOME)/bin/nvcc $(FLAGS) $^ -L$(CUDA_HOME)/lib64 -lcudart -o $@
libsum.a: sum.o
\t$(NVCC) -lib $^ -o $@
%.o: %.cu
\t$(NVCC) $(FLAGS) -c $< -o $@
%.o: %.cpp
\t$(NVCC) $(FLAGS) -c $< -o $@
-include *.d
"""
PROJECT = {
    "Makefile": MAKEFILE,
    "include/sum.cuh": """
        #include <cuda_runtime.h>
        cudaError_t sum_below(int limit, int *total);
    """,
    "sum.cu": """
        #include <sum.cuh>
        __global__ void add(int *total) { atomicAdd(total, blockIdx.x * blockDim.x + threadIdx.x); }
        cudaError_t sum_below(int limit, int *total) {
            add<<<limit / 10, 10>>>(total);
            return cudaGetLastError();
        }
    """,
    "main.cpp": """
        #include <cstdio>
        #include "sum.cuh"
        int main() {
            int *total, answer = 0;
            cudaMalloc(&total, sizeof answer);
            cudaMemset(total, 0, sizeof answer);
            cudaError_t good = sum_below(100, total), bad = sum_below(0, total);
            cudaMemcpy(&answer, total, sizeof answer, cudaMemcpyDeviceToHost);
            printf("%d, %s, %s", answer, cudaGetErrorString(good), cudaGetErrorString(bad));
        }
    """,
}


@pytest.fixture
def launch(tmp_path):
    """Runs a command under the launcher, on a machine whose own nvcc must never run."""
    toolkit = tmp_path / "nvidia"
    write(toolkit / "bin/nvcc", "#!/bin/sh\necho the real nvcc ran >&2\nexit 9\n").chmod(0o755)
    env = {"PATH": f"{toolkit}/bin:{os.environ['PATH']}", "CUDA_HOME": toolkit}
    return lambda *command: run(TORCHADA, "run", "--sim", *command, env=env, cwd=tmp_path)


def test_a_makefile_builds_a_program_and_knows_when_it_is_up_to_date(launch, tmp_path):
    for name, text in PROJECT.items():
        write(tmp_path / name, text)
    launch("make")
    assert run(tmp_path / "sum").stdout == "4950, no error, invalid configuration argument"
    assert "up to date" in launch("env", "LC_ALL=C", "make").stdout
    os.utime(tmp_path / "include/sum.cuh", (2**32, 2**32))
    assert launch("make", "-n").stdout.count(" -c ") == 2


def test_the_driver_can_stand_for_the_host_compiler(launch, tmp_path):
    write(tmp_path / "Makefile", "CPPFLAGS = -I$(CUDA_HOME)/include\nLDLIBS = -lcudart\nmain:\n")
    program = "#include <cuda_runtime.h>\nint main() { int n; cudaGetDeviceCount(&n); return n; }\n"
    write(tmp_path / "main.cpp", program)
    launch("make", "CXX=nvcc --torchada-host=g++")
    assert run(tmp_path / "main", check=False).returncode == 2


def test_c18_a_builder_that_hard_codes_nvcc_and_cudart(launch, tmp_path):
    source = """
        __device__ int seen;
        __global__ void count() { seen += threadIdx.x; }
        extern "C" int answer() {
            int copy = 0;
            count<<<2, 4>>>();
            cudaMemcpyFromSymbol(&copy, seen, sizeof copy);
            return copy;
        }
    """
    before = write(tmp_path / "k.cu", source).read_bytes()
    launch("nvcc", "-std=c++17", "-gencode=arch=compute_80,code=sm_80", "-c", "k.cu", "-o", "k.o")
    launch("c++", "-shared", "k.o", "-lcudart", "-o", "k.so")
    call = "import ctypes; print(ctypes.CDLL('./k.so').answer())"
    assert launch(sys.executable, "-c", call).stdout == "12\n"
    assert (tmp_path / "k.cu").read_bytes() == before
