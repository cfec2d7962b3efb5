// The few operators that cannot borrow a CPU kernel.
#pragma once

#include "capture.hpp"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>

namespace sim {

inline c10::Device allocation_device(std::optional<c10::Device> device, std::optional<bool> pin) {
    TORCH_CHECK(!pin.value_or(false), "Only dense CPU tensors can be pinned");
    return device.value_or(c10::Device(device_type));
}

inline at::Tensor empty(c10::IntArrayRef size, std::optional<c10::ScalarType> dtype,
                        std::optional<c10::Layout> /*layout*/, std::optional<c10::Device> device,
                        std::optional<bool> pin, std::optional<c10::MemoryFormat> format) {
    const c10::DeviceGuard guard(allocation_device(device, pin));
    return at::detail::empty_generic(size, &device_allocator(), c10::DispatchKeySet(dispatch_key),
                                     c10::dtype_or_default(dtype), format);
}

inline at::Tensor empty_strided(c10::IntArrayRef size, c10::IntArrayRef stride,
                                std::optional<c10::ScalarType> dtype,
                                std::optional<c10::Layout> /*layout*/,
                                std::optional<c10::Device> device, std::optional<bool> pin) {
    const c10::DeviceGuard guard(allocation_device(device, pin));
    return at::detail::empty_strided_generic(size, stride, &device_allocator(),
                                             c10::DispatchKeySet(dispatch_key),
                                             c10::dtype_or_default(dtype));
}

// The one operator that may mix devices.
inline at::Tensor &copy(at::Tensor &to, const at::Tensor &from, bool non_blocking) {
    const at::AutoDispatchBelowADInplaceOrView no_autograd;
    const bool crosses = to.is_privateuseone() != from.is_privateuseone();
    const c10::Device device = (to.is_privateuseone() ? to : from).device();
    if (crosses && !non_blocking && to.numel() > 0) {
        wait_for(device);
    }
    Twins twins;
    if (is_capturing(device)) {
        capture_copy(twins.to_host(to), twins.to_host(from), device);
    } else {
        twins.to_host(to).copy_(twins.to_host(from));
    }
    return to;
}

inline void record_stream(at::Tensor &tensor, c10::Stream stream) {
    TORCH_CHECK(stream.device_type() == device_type, "expected a MUSA stream, but got ", stream);
    device_allocator().recordStream(tensor.storage().data_ptr(), stream);
}

// Lets Module.to() keep its Parameter objects, as it does for CUDA. torch_musa patches this in.
inline bool can_swap_data(const at::Tensor &self, const at::Tensor &from) {
    const auto is_dense = [](const at::Tensor &tensor) {
        return (tensor.is_cpu() || tensor.is_privateuseone()) &&
               tensor.key_set().has(c10::DispatchKey::Dense);
    };
    return (is_dense(self) && is_dense(from)) ||
           self.unsafeGetTensorImpl()->has_compatible_shallow_copy_type(from.key_set());
}

} // namespace sim
