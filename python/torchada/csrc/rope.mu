// Rotary position embedding. A block takes a token; a column of its threads takes one angle.
//
// Types are told apart at run time. Neighbouring threads take the same branch and the work is bound
// by memory, so one kernel serves every mix of them.
#include "rope.h"

#include <musa_bf16.h>
#include <musa_fp16.h>

#include <algorithm>
#include <cmath>

namespace torchada::rope {
namespace {

constexpr int64_t block_threads = 256;
constexpr int64_t most_blocks = 65535;

__device__ float load(const void *data, Real type, int64_t index) {
    if (type == Real::float16) {
        return __half2float(static_cast<const __half *>(data)[index]);
    }
    if (type == Real::bfloat16) {
        return __bfloat162float(static_cast<const __mt_bfloat16 *>(data)[index]);
    }
    return static_cast<const float *>(data)[index];
}

__device__ void store(void *data, Real type, int64_t index, float value) {
    if (type == Real::float16) {
        static_cast<__half *>(data)[index] = __float2half(value);
    } else if (type == Real::bfloat16) {
        static_cast<__mt_bfloat16 *>(data)[index] = __float2bfloat16(value);
    } else {
        static_cast<float *>(data)[index] = value;
    }
}

// Turns the elements `first` and `second` of each of a token's heads.
__device__ void turn(const Heads &heads, int64_t token, int64_t first, int64_t second, float cosine,
                     float sine) {
    for (int64_t head = threadIdx.y; head < heads.count; head += blockDim.y) {
        const int64_t start = token * heads.token_stride + head * heads.head_stride;
        const float x = load(heads.data, heads.type, start + first);
        const float y = load(heads.data, heads.type, start + second);
        store(heads.data, heads.type, start + first, x * cosine - y * sine);
        store(heads.data, heads.type, start + second, y * cosine + x * sine);
    }
}

__global__ void rotate(Job job) {
    for (int64_t token = blockIdx.x; token < job.tokens; token += gridDim.x) {
        const int64_t row = job.positions_are_64_bit
                                ? static_cast<const int64_t *>(job.positions)[token]
                                : static_cast<const int32_t *>(job.positions)[token];
        // Only the device knows the positions, and the host must not wait for it. So one that the
        // cache lacks shows as NaN.
        const bool cached = 0 <= row && row < job.rows;
        for (int64_t pair = threadIdx.x; pair < job.pairs; pair += blockDim.x) {
            const int64_t at = (cached ? row * 2 * job.pairs : 0) + pair;
            const float cosine = cached ? load(job.cache, job.cache_type, at) : NAN;
            const float sine = cached ? load(job.cache, job.cache_type, at + job.pairs) : NAN;
            const int64_t first = job.is_neox ? pair : 2 * pair;
            const int64_t second = first + (job.is_neox ? job.pairs : 1);
            turn(job.query, token, first, second, cosine, sine);
            turn(job.key, token, first, second, cosine, sine);
        }
    }
}

} // namespace

musaError_t launch(const Job &job, musaStream_t stream) {
    const auto columns = static_cast<unsigned>(std::min(job.pairs, block_threads));
    const dim3 block(columns, static_cast<unsigned>(block_threads) / columns);
    const dim3 grid(static_cast<unsigned>(std::min(job.tokens, most_blocks)));
    rotate<<<grid, block, 0, stream>>>(job);
    return musaGetLastError();
}

} // namespace torchada::rope
