/* CUDA 12 declares Hopper's tensor maps for every card, and CUTLASS counts on that. No card that
 * torchada reports has them, so none can be made. */
#ifndef TORCHADA_CUDA_TENSOR_MAPS_H
#define TORCHADA_CUDA_TENSOR_MAPS_H

#include <musa.h>
#include <stdint.h>

#define CU_TENSOR_MAP_NUM_QWORDS 16

typedef struct __attribute__((aligned(64))) CUtensorMap_st {
    uint64_t opaque[CU_TENSOR_MAP_NUM_QWORDS];
} CUtensorMap;

typedef enum CUtensorMapDataType_enum {
    CU_TENSOR_MAP_DATA_TYPE_UINT8,
    CU_TENSOR_MAP_DATA_TYPE_UINT16,
    CU_TENSOR_MAP_DATA_TYPE_UINT32,
    CU_TENSOR_MAP_DATA_TYPE_INT32,
    CU_TENSOR_MAP_DATA_TYPE_UINT64,
    CU_TENSOR_MAP_DATA_TYPE_INT64,
    CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
    CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
    CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
    CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
    CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ,
    CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
    CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ
} CUtensorMapDataType;

typedef enum CUtensorMapInterleave_enum {
    CU_TENSOR_MAP_INTERLEAVE_NONE,
    CU_TENSOR_MAP_INTERLEAVE_16B,
    CU_TENSOR_MAP_INTERLEAVE_32B
} CUtensorMapInterleave;

typedef enum CUtensorMapSwizzle_enum {
    CU_TENSOR_MAP_SWIZZLE_NONE,
    CU_TENSOR_MAP_SWIZZLE_32B,
    CU_TENSOR_MAP_SWIZZLE_64B,
    CU_TENSOR_MAP_SWIZZLE_128B
} CUtensorMapSwizzle;

typedef enum CUtensorMapL2promotion_enum {
    CU_TENSOR_MAP_L2_PROMOTION_NONE,
    CU_TENSOR_MAP_L2_PROMOTION_L2_64B,
    CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
    CU_TENSOR_MAP_L2_PROMOTION_L2_256B
} CUtensorMapL2promotion;

typedef enum CUtensorMapFloatOOBfill_enum {
    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
    CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
} CUtensorMapFloatOOBfill;

#define TORCHADA_TENSOR_MAP_CALL(name, ...)        \
    typedef MUresult (*PFN_##name)(__VA_ARGS__);   \
    typedef PFN_##name PFN_##name##_v12000;        \
    static __inline__ MUresult name(__VA_ARGS__) { \
        return MUSA_ERROR_NOT_SUPPORTED;           \
    }

// NOLINTBEGIN(misc-unused-parameters): C has no parameter without a name
TORCHADA_TENSOR_MAP_CALL(cuTensorMapEncodeTiled, CUtensorMap *map, CUtensorMapDataType type,
                         uint32_t rank, void *address, const uint64_t *sizes,
                         const uint64_t *strides, const uint32_t *box, const uint32_t *steps,
                         CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                         CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
TORCHADA_TENSOR_MAP_CALL(cuTensorMapEncodeIm2col, CUtensorMap *map, CUtensorMapDataType type,
                         uint32_t rank, void *address, const uint64_t *sizes,
                         const uint64_t *strides, const int *lower, const int *upper,
                         uint32_t channels, uint32_t pixels, const uint32_t *steps,
                         CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                         CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
TORCHADA_TENSOR_MAP_CALL(cuTensorMapReplaceAddress, CUtensorMap *map, void *address)
// NOLINTEND(misc-unused-parameters)

#endif
