/* The functions that give one of the driver's by its name. */
#ifndef TORCHADA_CUDA_ENTRY_POINTS_H
#define TORCHADA_CUDA_ENTRY_POINTS_H

#include "identity.h"

#include <musa.h>
#include <musa_runtime_api.h>

#ifdef __cplusplus
#define TORCHADA_OPTIONAL = 0
#else
#define TORCHADA_OPTIONAL
#endif

#define cuGetProcAddress_v2 cuGetProcAddress

typedef enum cudaGetDriverEntryPointFlags {
    cudaEnableDefault,
    cudaEnableLegacyStream,
    cudaEnablePerThreadDefaultStream
} cudaGetDriverEntryPointFlags;

typedef enum cudaDriverEntryPointQueryResult {
    cudaDriverEntryPointSuccess,
    cudaDriverEntryPointSymbolNotFound,
    cudaDriverEntryPointVersionNotSufficent
} cudaDriverEntryPointQueryResult;

#define TORCHADA_ENTRY_POINT_CALLS(X) \
    X(cuGetProcAddress)               \
    X(cuGetProcAddress_v2)            \
    X(cudaGetDriverEntryPoint)        \
    X(cudaGetDriverEntryPointByVersion)

/* The driver knows its functions by MUSA's names and releases. `status` is an enum that older SDKs
 * lack, in which 0 is success and 1 is a name that was not found. */
static __inline__ MUresult cuGetProcAddress(const char *name, void **function, int release,
                                            muuint64_t flags, void *status TORCHADA_OPTIONAL) {
    char room[TORCHADA_NAME_BYTES];
    int unused = 0;
    MUresult error = MUSA_SUCCESS;
    (void)release;
    if (!name || !function) {
        return MUSA_ERROR_INVALID_VALUE;
    }
    if (!torchada_find_conversion(name, function)) {
        error = TORCHADA_CALL(MUresult, muGetProcAddress,
                              (const char *, void **, int, muuint64_t, void *))(
            torchada_musa_name(name, room), function, MUSA_VERSION, flags, &unused);
    }
    if (status) {
        const int is_missing = error || !*function;
        __builtin_memcpy(status, &is_missing, sizeof is_missing);
    }
    return error;
}

static __inline__ musaError_t cudaGetDriverEntryPoint(const char *name, void **function,
                                                      unsigned long long flags,
                                                      void *status TORCHADA_OPTIONAL) {
    return cuGetProcAddress(name, function, 0, flags, status) ? musaErrorInvalidValue : musaSuccess;
}

static __inline__ musaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                                               unsigned release,
                                                               unsigned long long flags,
                                                               void *status TORCHADA_OPTIONAL) {
    (void)release;
    return cudaGetDriverEntryPoint(name, function, flags, status);
}

#endif
