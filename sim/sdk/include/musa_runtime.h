/* The runtime API with its C++ conveniences and, under mcc, the language of kernels. */
#ifndef MUSA_RUNTIME_H
#define MUSA_RUNTIME_H

#include <driver_functions.h>
#include <musa_runtime_api.h>
#include <vector_types.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the SDK's names
#ifdef __MUSACC__
/* These two pass through the preprocessor, for mcc to rewrite. */
#define __global__ __global__
#define __shared__ __shared__
#else
#define __global__
#define __shared__
#endif
#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// NOLINTEND(bugprone-reserved-identifier)

#ifdef __cplusplus

#include <cstring>

template <class T> musaError_t musaMalloc(T **pointer, size_t size) {
    return musaMalloc((void **)pointer, size);
}

template <class T> musaError_t musaMallocHost(T **pointer, size_t size) {
    return musaMallocHost((void **)pointer, size);
}

template <class T> musaError_t musaHostAlloc(T **pointer, size_t size, unsigned flags) {
    return musaHostAlloc((void **)pointer, size, flags);
}

template <class T> musaError_t musaFuncSetAttribute(T *kernel, musaFuncAttribute name, int value) {
    return musaFuncSetAttribute((const void *)kernel, name, value);
}

// A __device__ or __constant__ variable is an ordinary one here.
template <class T>
musaError_t musaMemcpyToSymbol(T &symbol, const void *from, size_t size, size_t offset = 0,
                               musaMemcpyKind = musaMemcpyHostToDevice) {
    const bool fits = offset <= sizeof symbol && size <= sizeof symbol - offset;
    return musaMemcpy(fits ? (char *)&symbol + offset : nullptr, from, size, musaMemcpyDefault);
}

template <class T>
musaError_t musaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                 musaMemcpyKind = musaMemcpyDeviceToHost) {
    const bool fits = offset <= sizeof symbol && size <= sizeof symbol - offset;
    return musaMemcpy(to, fits ? (const char *)&symbol + offset : nullptr, size, musaMemcpyDefault);
}

#ifdef __MUSACC__
#include <sim/atomics.hpp>
#include <sim/kernel.hpp>
#include <sim/math.hpp>
#include <sim/warp.hpp>
#endif

#endif
#endif
