"""CMake, scikit-build-core and Meson, on projects that know only CUDA."""

import sys
from pathlib import Path

import pytest

from support import FETCHED, run

OURS = Path(sys.executable).parent
OLDER = FETCHED / "older-cmake/cmake/data/bin"

SOURCES = {
    "include/step.h": "#define STEP 2\n",
    "twice.cu": "#include <step.h>\n__device__ int stepped(int x) { return x * STEP; }\n",
    "kernel.cu": """
        __device__ int stepped(int x);
        __global__ void kernel(int *out) {
        #ifdef __CUDA_ARCH__
            *out = stepped(__CUDA_ARCH__);
        #endif
        }
        void start(int *out) { kernel<<<1, 1>>>(out); }
    """,
    "plain.cpp": "int plain() { return 1; }\n",
    "main.cpp": """
        #include <cstdio>
        #include <cuda_runtime.h>
        void start(int *out);
        int plain();
        int main() {
            int *out, result = 0;
            cudaDeviceProp card;
            cudaGetDeviceProperties(&card, 0);
            cudaMalloc(&out, sizeof result);
            start(out);
            cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
            printf("%d %d.%d %d %d", result, card.major, card.minor, CUDART_VERSION, plain());
        }
    """,
}
CMAKE = """
    cmake_minimum_required(VERSION 3.24)
    set(CMAKE_CUDA_ARCHITECTURES @architectures@)
    project(sums LANGUAGES CXX CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    message("found ${CMAKE_CUDA_COMPILER_VERSION} ${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
    add_library(kernels STATIC twice.cu kernel.cu)
    set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17)
    target_include_directories(kernels PRIVATE include)
    add_executable(sums main.cpp plain.cpp)
    target_link_libraries(sums kernels CUDA::@runtime@)
    foreach(name cublas cublasLt curand cuda_driver nvml cudart_static)
      get_target_property(type CUDA::${name} TYPE)
    endforeach()
"""


@pytest.mark.parametrize(
    "cmake, generator, architectures, runtime",
    [
        (OURS / "cmake", "Ninja", "native", "cudart"),
        (OURS / "cmake", "Unix Makefiles", "70;80-real;90a", "cudart_static"),
        (OLDER / "cmake", "Ninja", "all-major", "cudart_static"),
        (OLDER / "cmake", "Unix Makefiles", "native", "cudart"),
    ],
)
def test_cmake_builds_and_knows_what_a_header_touches(
    launch, files, tmp_path, cmake, generator, architectures, runtime
):
    lists = CMAKE.replace("@architectures@", f'"{architectures}"').replace("@runtime@", runtime)
    header, *_ = files(SOURCES | {"CMakeLists.txt": lists})
    assert "found 12.1.0 89-real" in launch(cmake, "-B", "b", "-G", generator).stderr
    launch(cmake, "--build", "b")
    arch = 890 if architectures == "native" else 800
    assert run(tmp_path / "b/sums").stdout == f"{2 * arch} 8.9 12010 1"
    assert "Building" not in launch(cmake, "--build", "b").stdout
    header.write_text("#define STEP 3\n")
    assert launch(cmake, "--build", "b").stdout.count("Building") == 1
    assert run(tmp_path / "b/sums").stdout.startswith(f"{3 * arch} ")


def test_meson_finds_the_compiler_and_the_dependency(launch, files, tmp_path):
    meson = """
        project('sums', 'cpp', 'cuda')
        executable('sums', 'twice.cu', 'kernel.cu', 'main.cpp', 'plain.cpp',
                   include_directories: 'include', cuda_args: '-rdc=true',
                   dependencies: dependency('cuda', version: '>=12', modules: ['cudart']))
    """
    files(SOURCES | {"meson.build": meson})
    launch("meson", "setup", "b")
    launch("meson", "compile", "-C", "b")
    assert launch("b/sums").stdout == "1780 8.9 12010 1"


@pytest.mark.slow
def test_scikit_build_core_builds_an_operator_against_torch(launch, files):
    project = {
        "pyproject.toml": """
            [build-system]
            requires = ["scikit-build-core"]
            build-backend = "scikit_build_core.build"
            [project]
            name = "fill"
            version = "1"
            [tool.scikit-build]
            cmake.build-type = "Debug"
        """,
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.24)
            project(fill LANGUAGES CXX CUDA)
            find_package(Torch REQUIRED)
            add_library(fill SHARED op.cpp fill.cu)
            target_compile_options(fill PRIVATE -g0)
            target_link_libraries(fill ${TORCH_LIBRARIES})
            target_link_options(fill PRIVATE LINKER:--no-undefined)
            install(TARGETS fill DESTINATION .)
        """,
        "fill.cu": """
            __global__ void store(int *out, int value) { *out = value; }
            void fill(int *out, int value, cudaStream_t s) { store<<<1, 1, 0, s>>>(out, value); }
        """,
        "op.cpp": """
            #include <ATen/autocast_mode.h>
            #include <ATen/cuda/CUDAContext.h>
            #include <torch/cuda.h>
            #include <torch/library.h>
            void fill(int *out, int value, cudaStream_t stream);
            void capability(at::Tensor out) {
                TORCH_CHECK(out.is_cuda() && at::hasCUDA() && torch::cuda::device_count() == 2);
                const cudaDeviceProp *card = at::cuda::getCurrentDeviceProperties();
                fill(out.data_ptr<int>(), card->major * 10 + card->minor,
                     at::cuda::getCurrentCUDAStream());
                torch::cuda::synchronize();
            }
            at::Tensor same(const at::Tensor &x) { return x.clone(); }
            at::Tensor as_float(const at::Tensor &x) {
                c10::impl::ExcludeDispatchKeyGuard off(c10::DispatchKey::Autocast);
                return same(at::autocast::cached_cast(at::kFloat, x));
            }
            TORCH_LIBRARY(fill, m) {
                m.def("capability(Tensor(a!) out) -> ()");
                m.def("same(Tensor x) -> Tensor");
            }
            TORCH_LIBRARY_IMPL(fill, CUDA, m) {
                m.impl("capability", capability).impl("same", same);
            }
            TORCH_LIBRARY_IMPL(fill, Autocast, m) { m.impl("same", as_float); }
        """,
        "use.py": """
            import torch
            torch.ops.load_library("site/libfill.so")
            out = torch.zeros(1, dtype=torch.int32, device="cuda")
            torch.ops.fill.capability(out)
            with torch.autocast("cuda"):
                print(divmod(out.item(), 10), torch.ops.fill.same(out.half()).dtype)
        """,
    }
    files(project)
    launch("-m", "pip", "install", "--no-build-isolation", "--no-index", "--target=site", ".")
    assert launch("use.py").stdout == "(8, 9) torch.float32\n"
