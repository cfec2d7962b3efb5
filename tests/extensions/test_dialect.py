"""Where nvcc and clang differ in options, or across files. kernels/dialect.cu has the rest."""

import re

import pytest

from support import TORCHADA, run

LAUNCH = "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"


@pytest.mark.parametrize("options, year", [([], 2017), (["-std=c++14"], 2014)])
def test_the_standard_is_nvccs_unless_one_is_named(nvcc, files, options, year):
    files({"k.cu": f'static_assert(__cplusplus / 100 == {year}, "");'})
    assert nvcc("-c", *options, "k.cu").stderr == ""


def test_warnings_that_only_clang_has_are_no_errors(nvcc, files):
    files({"k.cu": "class A { int unused; }; __global__ void k() {}"})
    result = nvcc("-c", "-Xcompiler", "-Wall,-Werror", "k.cu")
    assert "warning: private field 'unused'" in result.stderr


def test_what_nvcc_only_warns_of_compiles(nvcc, files):
    source = """
        #include <cstdio>
        #include <string>
        #include <utility>
        int without_value() { return; }
        void never_called(std::string text) { printf("%s", text); }
        template <int... I>
        constexpr int sum(std::integer_sequence<int, I...>) { return (I + ...); }
        static_assert(sum(std::make_integer_sequence<int, 400>()) == 79800);
    """
    files({"k.cu": source})
    assert nvcc("-c", "k.cu").stderr.count("warning:") >= 2


def test_a_declaration_in_a_header_says_where_a_function_runs(nvcc, files, tmp_path):
    header = "struct S { __host__ __device__ int both(); int late(); }; int plain();"
    source = """
        #include <cstdio>
        #include "s.h"
        int S::both() { return 1; }
        __device__ int S::late() { return 2; }
        __host__ __device__ int plain() { return 3; }
        __global__ void k() { printf("%d%d%d", S().both(), S().late(), plain()); }
    """
    files({"s.h": header, "k.cu": source + LAUNCH})
    nvcc("k.cu")
    assert run(tmp_path / "a.out").stdout == "123"


def test_each_side_takes_its_own_branch_and_lists_its_own_headers(nvcc, files, tmp_path):
    source = """
        #include <cstdio>
        #ifdef __CUDA_ARCH__
        #include "device.h"
        #else
        #include "host.h"
        #endif
        __host__ __device__ void say() { printf(SIDE); }
        __global__ void k() { say(); }
        int main() { say(); fflush(stdout); k<<<1, 1>>>(); return cudaDeviceSynchronize(); }
    """
    sides = {f"{side}.h": f'#define SIDE "{side} "' for side in ("device", "host")}
    files({"k.cu": source, **sides})
    nvcc("-c", "-MD", "k.cu")
    nvcc("k.o")
    assert run(tmp_path / "a.out").stdout == "host device "
    assert set(sides) <= set((tmp_path / "k.d").read_text().split())
    assert re.findall(r'printf\("(\w+) "', nvcc("-E", "k.cu").stdout) == ["device"]


@pytest.mark.parametrize("options", ["-O0", "-G -g", "-O3 -lineinfo -g"])
def test_device_code_is_linked_across_objects(nvcc, files, tmp_path, options):
    # The names are also those of functions that mcc adds.
    other = '__device__ int total = 2; extern "C" __device__ int step() { return total++; }'
    source = """
        #include <cstdio>
        extern __device__ int total;
        extern "C" __device__ int step();
        __global__ void k() {
            extern __shared__ int shared[];
            shared[0] = step();
            printf("%d %d", shared[0], total);
        }
        int main() { k<<<1, 1, 4>>>(); return cudaDeviceSynchronize(); }
    """
    files({"k.cu": source, "other.cu": other})
    nvcc("-rdc=true", *options.split(), "k.cu", "other.cu")
    assert run(tmp_path / "a.out", env={"TORCHADA_SIM_STRICT": 1}).stdout == "2 3"


def test_relocatable_code_may_have_static_variables_that_the_host_uses(nvcc, files, tmp_path):
    source = """
        #include <cstdio>
        #include <utility>
        namespace inner { static __constant__ __align__(16) int given[2], unused = {3}; }
        extern "C" { __device__ static std::pair<int, int> *nowhere = nullptr; }
        static __device__ struct { int value; } sum;
        static __device__ int add(int a, int b) { return a + b + (nowhere != nullptr); }
        static __device__ int twice(int);
        static __global__ void k() { sum.value = twice(add(inner::given[0], inner::given[1])); }
        static __device__ int twice(int a) { return 2 * a; }
        int NAME() {
            int items[] = {1, VALUE};
            cudaMemcpyToSymbol(inner::given, items, sizeof items);
            k<<<1, 1>>>();
            cudaMemcpyFromSymbol(items, sum, sizeof(int));
            return items[0];
        }
    """
    main = 'int other(); int main() { printf("%d %d", own(), other()); }'
    own, other = (
        source.replace("NAME", name).replace("VALUE", value)
        for name, value in (("own", "2"), ("other", "5"))
    )
    files({"k.cu": own + main, "other.cu": other})
    nvcc("-rdc=true", "k.cu", "other.cu")
    assert run(tmp_path / "a.out").stdout == "6 12"


def test_tensor_maps_are_declared_as_in_cuda_12_and_cannot_be_made(nvcc, files, tmp_path):
    source = """
        #include <cudaTypedefs.h>
        #include <cuda_runtime.h>
        #include <cstdio>
        static_assert(sizeof(CUtensorMap) == 128 && alignof(CUtensorMap) == 64, "");
        int main() {
            CUtensorMap map;
            void *found = &map;
            cudaDriverEntryPointQueryResult how;
            cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault, &how);
            const PFN_cuTensorMapReplaceAddress_v12000 replace = cuTensorMapReplaceAddress;
            printf("%d %d %d", how == cudaDriverEntryPointSymbolNotFound, !found, replace(&map, 0));
        }
    """
    files({"k.cu": source})
    assert nvcc("k.cu", "-lcuda").stderr.count("[no-counterpart]") == 1
    assert run(tmp_path / "a.out").stdout == "1 1 801"


def test_openmp_works_beside_kernels_and_in_the_host_compilers_objects(nvcc, files, tmp_path):
    count = """
        #include <omp.h>
        int NAME() {
            int threads = 0;
        #pragma omp parallel num_threads(3) reduction(+ : threads)
            threads += omp_get_num_threads();
            return threads;
        }
    """
    main = "int other(); int main() { return own() + other(); }"
    files({"k.cu": count.replace("NAME", "own") + main, "b.cpp": count.replace("NAME", "other")})
    nvcc("-Xcompiler", "-fopenmp", "k.cu", "b.cpp", "-lgomp")
    assert run(tmp_path / "a.out", check=False).returncode == 18


EARLY_RETURN = """\
__global__ void k(int count) {
    if (threadIdx.x >= count) return;
    __syncthreads();
}
int main(int words, char **) { k<<<2, 4>>>(3 + words - 1); return cudaDeviceSynchronize(); }
"""


def test_a_barrier_after_a_return_is_named_early_and_when_it_happens(nvcc, files, tmp_path):
    files({"k.cu": EARLY_RETURN})
    named = r"k\.cu:3:5: warning: .* returned at line 2; .*\[barrier-after-return\]"
    assert re.search(named, nvcc("k.cu").stderr)
    assert "barrier-after-return" in run(TORCHADA, "check", tmp_path, check=False).stdout
    strict = {"TORCHADA_SIM_STRICT": 1}
    warning, note = run(tmp_path / "a.out", env=strict).stderr.splitlines()
    assert re.fullmatch(r"k\.cu:3: warning: .* in kernel k \[sim-barrier-after-return\]", warning)
    assert note == "k.cu:2: note: thread (3,0,0) of block (0,0,0) returned here"
    assert run(tmp_path / "a.out", "all four", env=strict).stderr == ""
    assert run(tmp_path / "a.out").stderr == ""
