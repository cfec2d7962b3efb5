// Between the RoPE operator and its kernel. mcc sees no header of torch's, so it is quick.
#pragma once

#include <musa_runtime.h>

#include <cstdint>

namespace torchada::rope {

enum class Real { float32, float16, bfloat16 };

// [tokens, count, 2 * pairs], with adjacent elements in the last dimension.
struct Heads {
    void *data;
    Real type;
    int64_t count, token_stride, head_stride;
};

struct Job {
    Heads query, key;
    const void *cache; // [rows, 2 * pairs]: each row holds cosines, then sines
    Real cache_type;
    const void *positions;
    bool positions_are_64_bit;
    bool is_neox;
    int64_t tokens, pairs, rows;
};

// There must be at least one token.
musaError_t launch(const Job &job, musaStream_t stream);

} // namespace torchada::rope
