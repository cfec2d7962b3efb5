// Autocast, with the policies that torch gives CUDA.
#pragma once

#include "boxed.hpp"
#include "device.hpp"

// From ATen/autocast_mode.h, which would double the compile time.
namespace at::autocast {
TORCH_API at::ScalarType get_autocast_dtype(at::DeviceType device_type);
TORCH_API Tensor cached_cast(at::ScalarType to_type, const Tensor &arg,
                             c10::DeviceType device_type);
} // namespace at::autocast

namespace sim {

enum class Policy {
    lower_precision,
    fp32,
    fp32_result, // through the operator's dtype argument, unless the caller gave one
    promote,     // to the widest type among the arguments
};

inline bool is_castable(const at::Tensor &tensor) {
    return tensor.is_privateuseone() && tensor.is_floating_point() &&
           tensor.scalar_type() != at::kDouble;
}

inline void default_dtype_to_fp32(const c10::OperatorHandle &op, torch::jit::Stack &stack) {
    const bool castable =
        is_castable(stack[stack.size() - op.schema().arguments().size()].toTensor());
    for_arguments(op, stack, [&](const c10::Argument &argument, c10::IValue &value) {
        if (castable && argument.name() == "dtype" && value.isNone()) {
            value = at::kFloat;
        }
    });
}

inline void cast_arguments(const c10::OperatorHandle &op, torch::jit::Stack &stack, Policy policy) {
    auto dtype =
        policy == Policy::fp32 ? at::kFloat : at::autocast::get_autocast_dtype(device_type);
    const auto each_tensor = [&](const auto &change) {
        for_arguments(op, stack, [&](const auto &, auto &value) { map_tensors(value, change); });
    };
    if (policy == Policy::promote) {
        each_tensor([&](const at::Tensor &tensor) {
            dtype = is_castable(tensor) ? c10::promoteTypes(dtype, tensor.scalar_type()) : dtype;
            return tensor;
        });
    }
    each_tensor([&](const at::Tensor &tensor) {
        return at::autocast::cached_cast(dtype, tensor, device_type);
    });
}

template <Policy policy> void autocast(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    const c10::impl::ExcludeDispatchKeyGuard once(c10::DispatchKey::AutocastPrivateUse1);
    if constexpr (policy == Policy::fp32_result) {
        default_dtype_to_fp32(op, *stack);
    } else {
        cast_arguments(op, *stack, policy);
    }
    op.callBoxed(stack);
}

} // namespace sim
