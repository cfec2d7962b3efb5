#include "names/converted.h"

const ada_converted_call ada_converted_calls[] = {
    {"cudaGetDeviceProperties", ADA_CONVERTED_RUNTIME},
    {"cudaGetDeviceProperties_v2", ADA_CONVERTED_RUNTIME},
    {"cudaDeviceGetAttribute", ADA_CONVERTED_RUNTIME},
    {"cudaFuncGetAttributes", ADA_CONVERTED_RUNTIME},
    {"cudaRuntimeGetVersion", ADA_CONVERTED_RUNTIME},
    {"cudaDriverGetVersion", ADA_CONVERTED_RUNTIME},
    {"cuDeviceComputeCapability", ADA_CONVERTED_DRIVER},
    {"cuDeviceGetAttribute", ADA_CONVERTED_DRIVER},
    {"cuFuncGetAttribute", ADA_CONVERTED_DRIVER},
    {"cuDriverGetVersion", ADA_CONVERTED_DRIVER},
    {"cuGetProcAddress", ADA_CONVERTED_ENTRY_POINT},
    {"cuGetProcAddress_v2", ADA_CONVERTED_ENTRY_POINT},
    {"cudaGetDriverEntryPoint", ADA_CONVERTED_ENTRY_POINT},
    {"cudaGetDriverEntryPointByVersion", ADA_CONVERTED_ENTRY_POINT},
    {0},
};

static bool ends_in(ada_span word, const char *suffix) {
    const size_t length = strlen(suffix);
    return word.length >= length && memcmp(ada_span_end(word) - length, suffix, length) == 0;
}

static bool is_defined_by_blas_headers(ada_span word) {
    static const char *const starts[] = {
        "CUBLAS_OP_",        "CUBLAS_FILL_MODE_",   "CUBLAS_DIAG_",      "CUBLAS_SIDE_",
        "CUBLAS_STATUS_",    "CUBLAS_GEMM_ALGO",    "CUBLAS_GEMM_DFALT", "CUBLAS_GEMM_DEFAULT",
        "cublasOperation_t", "cublasFillMode_t",    "cublasDiagType_t",  "cublasSideMode_t",
        "cublasStatus",      "cublasGemmAlgo_t",    "cublasGetStatus",   "cublasLtGetStatus",
        "cublasGetVersion",  "TORCH_CUDABLAS_CHECK"};
    for (size_t i = 0; i < ADA_COUNT(starts); i++) {
        if (ada_span_starts(word, starts[i])) {
            return true;
        }
    }
    return false;
}

/* cuSOLVER's dense functions take cuBLAS's enums. */
static bool is_blas_call(ada_span word) {
    const bool is_type = ends_in(word, "_t") || ends_in(word, "Context") ||
                         ends_in(word, "LogCallback") || ends_in(word, "DnParams") ||
                         ends_in(word, "IRSParams") || ends_in(word, "IRSInfos");
    return !is_type && (ada_span_starts(word, "cublas") || ada_span_starts(word, "cusolverDn"));
}

ada_converted_group ada_converted_group_of(const ada_name *name) {
    if (!name || name->kind != ADA_NAME_PLAIN) {
        return ADA_CONVERTED_NOT;
    }
    const ada_span word = {ada_name_cuda(name), name->length};
    if (ada_span_is(word, "nvrtcCreateProgram")) {
        return ADA_CONVERTED_RTC;
    }
    if (name->library != ADA_LIB_RUNTIME && name->library != ADA_LIB_DRIVER) {
        if (is_defined_by_blas_headers(word)) {
            return ADA_CONVERTED_BLAS;
        }
        return is_blas_call(word) ? ADA_CONVERTED_BLAS_CALL : ADA_CONVERTED_NOT;
    }
    if (ada_span_starts(word, "cudaDriverEntryPoint") ||
        ada_span_in(word, "cudaGetDriverEntryPointFlags cudaEnableDefault cudaEnableLegacyStream "
                          "cudaEnablePerThreadDefaultStream")) {
        return ADA_CONVERTED_ENTRY_POINT;
    }
    const ada_converted_call *each = ada_converted_calls;
    while (each->name && !ada_span_is(word, each->name)) {
        each++;
    }
    return each->group;
}
