"""Code that was written for CUDA sees CUDA's numbers, even on the card whose own differ most."""

import re
from pathlib import Path

import pytest

from support import TORCHADA, run

PROGRAMS = Path(__file__).parent / "conversions"
S4000 = {"TORCHADA_SIM_CARD": "S4000"}


@pytest.mark.parametrize(
    "name, libraries",
    [("card", ["-lcuda"]), ("blas", ["-lcublas", "-lcublasLt"]), ("lookup", []), ("wmma", [])],
)
def test_a_program_holds(launch, tmp_path, name, libraries):
    built = launch("nvcc", "--extended-lambda", PROGRAMS / f"{name}.cu", *libraries, env=S4000)
    assert not re.search(r"warp-width|dynamic-name|capability", built.stderr)
    assert re.fullmatch(r"(\d\d+) of \1 hold\n", run(tmp_path / "a.out", env=S4000).stdout)


@pytest.mark.parametrize("compiler, standard", [("gcc", "-std=c99"), ("g++", "-std=c++11")])
def test_host_code_gets_them_after_its_own_settings(launch, files, tmp_path, compiler, standard):
    source = """
        #undef _GNU_SOURCE
        #define _GNU_SOURCE
        #include <cublas_v2.h>
        #include <cuda_runtime_api.h>
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            struct cudaDeviceProp card;
            cudaGetDeviceProperties(&card, 0);
            switch (cublasSscal(NULL, 0, NULL, NULL, 1)) {
            case CUBLAS_STATUS_NOT_INITIALIZED:
                printf("%d %d %d", card.warpSize, card.major, CUBLAS_OP_T);
                return !dlsym(RTLD_DEFAULT, "cudaFree");
            default:
                return 1;
            }
        }
    """
    (path,) = files({"h.c" if compiler == "gcc" else "h.cpp": source})
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
    launch(compiler, standard, *strict, path, "-lcublas", "-lcudart", env=S4000)
    assert run(tmp_path / "a.out", env=S4000).stdout == "32 8 1"


def test_the_wrappers_follow_the_sdks_own_declarations(nvcc, files, tmp_path):
    """This SDK is spelled as rocBLAS is, and its functions print what they are given."""
    header = """
        #pragma once
        #include <stdio.h>
        #define EXPORT __attribute__((visibility("default")))
        typedef struct _mublasHandle_t *mublasHandle_t;
        typedef enum mublasStatus_ { MUBLAS_STATUS_SUCCESS, MUBLAS_STATUS_INVALID_HANDLE,
            MUBLAS_STATUS_NOT_IMPLEMENTED, MUBLAS_STATUS_INVALID_POINTER,
            MUBLAS_STATUS_INVALID_SIZE, MUBLAS_STATUS_MEMORY_ERROR, MUBLAS_STATUS_CONTINUE
        } mublasStatus, mublasStatus_t;
        typedef enum { MUBLAS_OP_N = 111, MUBLAS_OP_T, MUBLAS_OP_C } mublasOperation_t;
        typedef enum { MUBLAS_FILL_MODE_UPPER = 121, MUBLAS_FILL_MODE_LOWER, MUBLAS_FILL_MODE_FULL
        } mublasFill, mublasFillMode_t;
        typedef enum { MUBLAS_DIAG_NON_UNIT = 131, MUBLAS_DIAG_UNIT } mublasDiagType_t;
        typedef enum { MUBLAS_SIDE_LEFT = 141, MUBLAS_SIDE_RIGHT } mublasSideMode_t;
        #define mublasSsyr mublasSsyr_v3
        extern "C" {
        EXPORT inline mublasStatus
        mublasSsyr(const mublasFill, unsigned long, const float *const *, int steps[2]);
        inline mublasStatus mublasSsyr(mublasFill fill, unsigned long status,
                                       const float *const *x, int steps[2]) {
            printf("%d:", fill);
            return mublasStatus(status);
        }
        mublasStatus mublasSgemmGroupedBatched(const mublasOperation_t ways[]);
        }
        inline mublasStatus mublasSsyr(mublasOperation_t way) {
            return mublasSsyr({}, way & 1, 0, 0);
        }
    """
    source = """
        #include <cublas_v2.h>
        int main() {
            for (int status = 0; status < 7; status++) {
                printf("%d ", cublasSsyr(cublasFillMode_t(status % 3), status, NULL, 0));
            }
            printf("%d", cublasSsyr(CUBLAS_OP_N));
        #ifdef GROUPED
            const cublasOperation_t ways[] = {CUBLAS_OP_N};
            cublasSgemmGroupedBatched(ways);
        #endif
        }
    """
    files({"sdk/include/mublas.h": header, "sdk/include/musa_runtime.h": "", "h.cpp": source})
    env = {"MUSA_HOME": tmp_path / "sdk", "TORCHADA_SIM": "0"}
    nvcc("-c", "h.cpp", env=env)
    run("c++", "h.o", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "122:0 121:1 123:15 122:7 121:7 123:3 122:14 0:1"
    refused = nvcc("-c", "-DGROUPED", "h.cpp", env=env, check=False)
    assert refused.returncode == 1 and "cublasSgemmGroupedBatched" in refused.stderr


def test_text_for_nvrtc_is_refused_if_it_would_mean_something_else(nvcc, files, tmp_path):
    header = """
        #pragma once
        typedef enum { MTRTC_SUCCESS, MTRTC_ERROR_INVALID_INPUT = 3 } mtrtcResult;
        typedef int mtrtcProgram;
        static mtrtcResult mtrtcCreateProgram(mtrtcProgram *program, const char *source,
            const char *name, int count, const char **headers, const char **names) {
            return ++*program, MTRTC_SUCCESS;
        }
    """
    source = """
        #include <nvrtc.h>
        int main(int count, char **texts) {
            nvrtcProgram made = 0;
            return nvrtcCreateProgram(&made, texts[1], "k", 1, (const char **)texts + 2, 0) + made;
        }
    """
    files({"sdk/include/mtrtc.h": header, "sdk/include/musa_runtime.h": "", "h.c": source})
    nvcc("-c", "h.c", env={"MUSA_HOME": tmp_path / "sdk", "TORCHADA_SIM": "0"})
    run("cc", "h.o", cwd=tmp_path)
    assert run(tmp_path / "a.out", "int a;", "int b;", check=False).returncode == 1
    for texts in (["#if __CUDA_ARCH__ >= 800", ""], ["", "x % warpSize"]):
        refused = run(tmp_path / "a.out", *texts, check=False)
        assert refused.returncode == 3 and "[runtime-source]" in refused.stderr


@pytest.mark.parametrize(
    "headers, given, ported",
    [
        ("", "kCUDA", "kCUDA"),
        ("scope", "kCUDA", "kPrivateUse1"),
        (
            "alias",
            "t::kCUDA, Kinds::DeviceType::CUDA",
            "t::kPrivateUse1, Kinds::DeviceType::PrivateUse1",
        ),
        ("alias own", "kCUDA", "kCUDA"),
        ("scope own", "Kind::kCUDA", "Kind::kCUDA"),
        ("scope own", "kCUDA", None),
    ],
)
def test_other_files_show_whose_a_name_is(nvcc, files, headers, given, ported):
    alias = "#if 0\n#include <ATen/ATen.h>\n#endif\nnamespace t = at;\n"
    files({"scope.h": "using namespace at;\n", "own.h": "enum Kind { kCPU, kCUDA };\n"})
    includes = "".join(f'#include "{each}.h"\n' for each in headers.split())
    files({"alias.h": alias, "h.cpp": f"{includes}f({given});\n", "keep.rules": "keep kCUDA\n"})
    result = nvcc("-E", "h.cpp", check=bool(ported))
    if ported:
        assert f"f({ported});" in result.stdout
    else:
        assert result.returncode == 1 and "[ambiguous-name]" in result.stderr
        assert "f(kCUDA);" in nvcc("-E", "h.cpp", env={"TORCHADA_RULES": "keep.rules"}).stdout


@pytest.mark.parametrize("kind", ["cusparseOperation_t", "curandRngType_t"])
def test_a_build_fails_if_it_tests_an_enum_that_has_musas_values(nvcc, files, kind):
    files({"h.cpp": f"int lead({kind} way) {{ return way ? 2 : 3; }}\n"})
    result = nvcc("-E", "h.cpp", check=False)
    assert result.returncode == 1 and "[enum-number]" in result.stderr


def test_a_port_that_would_compute_with_musas_numbers_fails(files, tmp_path):
    files({"k.cu": "int lead(cublasOperation_t way) { return way ? 2 : 3; }\n"})
    port = [TORCHADA, "port", "k.cu", "-o", "out"]
    result = run(*port, cwd=tmp_path, check=False)
    assert result.returncode == 1 and "[enum-number]" in result.stderr
    assert "mublasOperation_t" in (tmp_path / "out").read_text()
    assert run(*port, cwd=tmp_path, env={"TORCHADA_MUSA_NUMBERS": "1"}, check=False).returncode == 0


def test_code_for_musa_has_the_same_warp_and_keeps_its_own_layer(nvcc, files, tmp_path):
    source = """
        #define cudaRuntimeGetVersion musaRuntimeGetVersion
        #include <cublas_v2.h>
        #include <cuda_runtime_api.h>
        #include <stdio.h>
        int main() {
            cudaDeviceProp card;
            mublasOperation_t way = CUBLAS_OP_N;
            int release;
            cudaRuntimeGetVersion(&release);
            cudaGetDeviceProperties(&card, 0);
            printf("%d %d %d %d", card.warpSize, card.major, way, release == MUSART_VERSION);
        }
    """
    files({"h.cpp": source, "lead.cpp": "int lead(cublasOperation_t way) { return way ? 2 : 3; }"})
    env = {"TORCHADA_MUSA_NUMBERS": "1"}
    nvcc("h.cpp", env=env)
    assert run(tmp_path / "a.out", env=S4000).stdout == "32 2 111 1"
    refused = nvcc("-E", "lead.cpp", env=env, check=False)
    assert refused.returncode == 1 and "[enum-number]" in refused.stderr


def test_only_code_for_cuda_gets_products_by_32_lanes(nvcc, files):
    source = """
        #include <mma.h>
        using namespace mtmusa;
        __global__ void k() { wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums; }
    """
    files({"k.cu": source, "k.mu": source})
    nvcc("-c", "k.cu", env=S4000)
    for name, env in (("k.mu", {}), ("k.cu", {"TORCHADA_MUSA_NUMBERS": "1"})):
        assert "span 128 lanes" in nvcc("-c", name, env=S4000 | env, check=False).stderr
