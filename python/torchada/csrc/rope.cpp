// The MUSA kernel of torchada::apply_rope_inplace. _rope.py declares the operator.
#include "rope.h"

#include "ops.h"

#include <torch_musa/csrc/core/MUSAStream.h>

#include <ATen/MemoryOverlap.h>
#include <ATen/core/Tensor.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#define ROPE_CHECK(condition, ...) TORCH_CHECK(condition, "apply_rope_inplace: ", __VA_ARGS__)

namespace torchada::rope {
namespace {

Real real_type(const char *name, const at::Tensor &tensor) {
    const auto type = tensor.scalar_type();
    ROPE_CHECK(type == at::kFloat || type == at::kHalf || type == at::kBFloat16, name,
               " must be float16, bfloat16 or float32, not ", type);
    return type == at::kFloat ? Real::float32 : type == at::kHalf ? Real::float16 : Real::bfloat16;
}

Heads heads_of(const char *name, const at::Tensor &tensor, int64_t tokens, int64_t width) {
    ROPE_CHECK(tensor.dim() == 3 && tensor.size(0) == tokens && tensor.size(2) == width, name,
               " must be [", tokens, ", heads, ", width, "] to match positions and cos_sin_cache, ",
               "not ", tensor.sizes());
    if (tensor.numel() > 0) {
        ROPE_CHECK(tensor.stride(2) == 1, "the last dimension of ", name,
                   " must have stride 1, not ", tensor.stride(2));
        ROPE_CHECK(at::has_internal_overlap(tensor) != at::MemOverlap::Yes, "elements of ", name,
                   " share memory, so it cannot be written in place");
    }
    return {tensor.data_ptr(), real_type(name, tensor), tensor.size(1), tensor.stride(0),
            tensor.stride(1)};
}

void apply(const at::Tensor &query, const at::Tensor &key, const at::Tensor &cache,
           const at::Tensor &positions, bool is_neox, int64_t width) {
    log_op_call("apply_rope_inplace");
    const auto device = query.device();
    ROPE_CHECK(key.device() == device && cache.device() == device && positions.device() == device,
               "query, key, cos_sin_cache and positions must be on one device, not on ", device,
               ", ", key.device(), ", ", cache.device(), " and ", positions.device());
    ROPE_CHECK(cache.dim() == 2 && cache.is_contiguous(),
               "cos_sin_cache must be a contiguous matrix, not ", cache.sizes(), " with strides ",
               cache.strides());
    ROPE_CHECK(width == cache.size(1), "rope_dim is ", width, ", but cos_sin_cache has ",
               cache.size(1), " columns");
    ROPE_CHECK(width > 0 && width % 2 == 0, "rope_dim must be even and positive, not ", width);
    ROPE_CHECK(positions.dim() == 1 && positions.is_contiguous(),
               "positions must be a contiguous vector, not ", positions.sizes(), " with strides ",
               positions.strides());
    const bool is_64_bit = positions.scalar_type() == at::kLong;
    ROPE_CHECK(is_64_bit || positions.scalar_type() == at::kInt,
               "positions must be int32 or int64, not ", positions.scalar_type());
    const int64_t tokens = positions.size(0);
    const Job job = {
        heads_of("query", query, tokens, width),
        heads_of("key", key, tokens, width),
        cache.const_data_ptr(),
        real_type("cos_sin_cache", cache),
        positions.const_data_ptr(),
        is_64_bit,
        is_neox,
        tokens,
        width / 2,
        cache.size(0),
    };
    if (tokens == 0) {
        return;
    }
    ROPE_CHECK(query.numel() == 0 || key.numel() == 0 || job.query.data != job.key.data,
               "query and key share memory, which would be rotated twice");
    // Autograd then knows that what it saved of them is stale.
    query.unsafeGetTensorImpl()->bump_version();
    key.unsafeGetTensorImpl()->bump_version();

    const c10::DeviceGuard guard(device);
    const musaError_t error = launch(job, c10::musa::getCurrentMUSAStream(device.index()));
    ROPE_CHECK(error == musaSuccess, "MUSA error: ", musaGetErrorString(error));
}

} // namespace
} // namespace torchada::rope

TORCH_LIBRARY_IMPL(torchada, PrivateUse1, library) {
    library.impl("apply_rope_inplace", torchada::rope::apply);
}
