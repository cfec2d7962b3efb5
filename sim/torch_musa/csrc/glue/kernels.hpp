// The few operators that cannot borrow a CPU kernel.
#pragma once

#include "relabel.hpp"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/Event.h>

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

// Has the current stream of one device wait for that of another.
inline void order_after(c10::Device later, c10::Device earlier) {
    const auto *guard = c10::impl::getDeviceGuardImpl(device_type);
    c10::Event done(device_type);
    done.record(guard->getStream(earlier));
    done.block(guard->getStream(later));
}

inline bool is_pinned(const at::Tensor &tensor) {
    return pinned_at(tensor.storage().data());
}

// The one operator that may mix devices. Between two cards it runs on the source's stream.
inline at::Tensor &copy(at::Tensor &to, const at::Tensor &from, bool non_blocking) {
    const at::AutoDispatchBelowADInplaceOrView no_autograd;
    const c10::Device device = (from.is_privateuseone() ? from : to).device();
    const bool with_host = to.is_privateuseone() != from.is_privateuseone();
    const bool between_cards = !with_host && to.device() != from.device();
    const auto kind = with_host || between_cards ? ADA_SIM_COPY : ADA_SIM_OPERATOR;
    const bool capturing = is_capturing(device);
    const bool waits = with_host && to.numel() > 0 &&
                       (!non_blocking || (!capturing && to.is_cpu() && !is_pinned(to)));
    const auto transfer = [](const at::Tensor &target, const at::Tensor &source) {
        touch(source, false);
        touch(target, true);
        target.copy_(source);
    };
    if (between_cards) {
        order_after(device, to.device());
    }
    Twins twins;
    const at::Tensor target = twins.to_host(to);
    const at::Tensor source = twins.to_host(from);
    if (!capturing) {
        run_now(device, kind, "aten::copy_", [&] { transfer(target, source); });
    } else if (!waits) {
        // The copy may outlive the Python objects of CPU tensors, and their shapes may change.
        submit(device, kind, "aten::copy_",
               std::bind(transfer, target.alias(), source.expand_as(target)));
    }
    if (between_cards) {
        order_after(to.device(), device);
    }
    if (waits) {
        wait_for(device, "aten::copy_");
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
