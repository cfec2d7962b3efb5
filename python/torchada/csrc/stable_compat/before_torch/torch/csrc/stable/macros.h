// torch has these checks from 2.10 on, and they call into its CUDA library.
#pragma once
#pragma GCC system_header

#if __has_include_next(<torch/csrc/stable/macros.h>)
#include_next <torch/csrc/stable/macros.h>
#endif

#include <torch/headeronly/util/Exception.h>

#undef STD_CUDA_CHECK
#undef STD_CUDA_KERNEL_LAUNCH_CHECK
#define STD_CUDA_CHECK(call)                                                                       \
    do {                                                                                           \
        const musaError_t torchada_error = (call);                                                 \
        STD_TORCH_CHECK(torchada_error == musaSuccess,                                             \
                        "MUSA error: ", musaGetErrorString((musaGetLastError(), torchada_error))); \
    } while (0)
#define STD_CUDA_KERNEL_LAUNCH_CHECK() STD_CUDA_CHECK(musaGetLastError())
