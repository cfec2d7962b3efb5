// For clang-tidy, which reads a header only through a source: all that kernels are compiled with.
// tools/tidy.py fails if a header of device code is in none.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/cub.cuh>
#include <mma.h>
#include <muComplex.h>
#include <murand_kernel.h>
#include <musa/atomic>
#include <musa_bf16.h>
#include <musa_fp16.h>
#include <musa_fp4.h>
#include <musa_fp8.h>
#include <musa_pipeline.h>
#include <thrust/device_vector.h>

// In the driver's order.
#include "driver/prelude.inc"
#include "driver/spares/dialect.cuh"

#include "driver/spares.inc"

#include "driver/spares/host.cuh"
#include "driver/spares/overloads.cuh"

#include "driver/spares/cache.cuh"
#include "driver/spares/dpx.cuh"
#include "driver/spares/half.cuh"
#include "driver/spares/integer.cuh"
#include "driver/spares/real.cuh"
#include "driver/spares/video.cuh"

#include <torchada/cuda/segmented_sort.h>

// As for an S4000, and beside the SDK's own.
#pragma push_macro("__MUSA_ARCH__")
#undef __MUSA_ARCH__
#define __MUSA_ARCH__ 220
#define wmma portable_wmma
#define col_major portable_col_major
#include <torchada/cuda/wmma.h>
#undef col_major
#undef wmma
#pragma pop_macro("__MUSA_ARCH__")

#define TORCHADA_NATIVE_COPY 1
#define TORCHADA_NATIVE_MMA 1
#include <torchada/ptx/ptx.cuh>

#include <torchada/ptx/sdk_bf16.cuh>
#include <torchada/ptx/sdk_f16.cuh>
#include <torchada/ptx/sdk_fp8.cuh>
