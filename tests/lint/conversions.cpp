// For clang-tidy: CUDA's functions over MUSA's, with the macros that the driver would define.
#define TORCHADA_BLAS_RELEASE 120103
#define TORCHADA_CAPABILITY(n) (n)
#define TORCHADA_CONVERTED_NAMES {"cudaMalloc", 0},
#define TORCHADA_KERNEL_ARCH(n) (n)
#define TORCHADA_LIBRARIES {"cudart", "musart"},
#define TORCHADA_RELEASE(n) 12010
#define TORCHADA_SDK_LIBRARIES "lib"

#define TORCHADA_FINDS_TORCH
#define TORCHADA_SAW_BLAS
#define TORCHADA_SAW_RTC
#define TORCHADA_USES_BLAS
#define TORCHADA_USES_DRIVER
#define TORCHADA_USES_ENTRY_POINTS
#define TORCHADA_USES_LOOKUP
#define TORCHADA_USES_NEWER_FORMS
#define TORCHADA_USES_RTC
#define TORCHADA_USES_RUNTIME
#define TORCHADA_USES_TENSOR_MAPS

#include <torchada/cuda/lookup_api.h>
#include <torchada/cuda/torch.h>

#include <c10/macros/Export.h>
#include <mtml.h>
#include <mublasXt.h>
#include <musa.h>
#include <musa_profiler_api.h>
#include <musa_runtime_api.h>
#include <sim/command.h>

#include <torchada/cuda/after_sdk.h>

#include <driver/spares/mtToolsExtMusaRt.h>
#include <driver/spares/pair_probe.cuh>
#include <torchada/cuda/blas_attributes.h>
#include <torchada/cuda/lookup.h>
#include <torchada/cuda/torch_backend.h>
