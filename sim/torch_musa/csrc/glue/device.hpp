// The runtime's devices and errors, in torch's terms.
#pragma once

#include "../core/core.h"

#include <c10/core/Device.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/DispatchKey.h>
#include <c10/util/Exception.h>
#include <sim/command.h>

#include <atomic>

namespace sim {

constexpr auto device_type = c10::DeviceType::PrivateUse1;
constexpr auto dispatch_key = c10::DispatchKey::PrivateUse1;

inline void check(musaError_t error) {
    if (error != musaSuccess) {
        musaGetLastError();
        TORCH_CHECK(false, "MUSA error: ", musaGetErrorString(error));
    }
}

inline c10::Device device_at(int index) {
    return {device_type, static_cast<c10::DeviceIndex>(index)};
}

inline c10::DeviceIndex device_count() noexcept {
    int count = 0;
    if (musaGetDeviceCount(&count) != musaSuccess) {
        musaGetLastError();
    }
    return static_cast<c10::DeviceIndex>(count);
}

inline c10::Device current_device() {
    int index = 0;
    check(musaGetDevice(&index));
    return device_at(index);
}

// The default stream is NULL on every device, so its user has to make the device the current one.
inline musaStream_t current_stream(c10::Device device) {
    return ada_core_current_stream(device.index());
}

inline musaStream_t handle_of(const c10::Stream &stream) {
    return reinterpret_cast<musaStream_t>(stream.id());
}

inline bool is_capturing(c10::Device device) {
    auto status = musaStreamCaptureStatusNone;
    if (musaStream_t stream = current_stream(device)) {
        check(musaStreamIsCapturing(stream, &status));
    }
    return status != musaStreamCaptureStatusNone;
}

// What torch.musa.set_sync_debug_mode sets: nothing, a warning or an error.
inline std::atomic<int64_t> sync_debug_mode{0};

// Marks a point at which a card's host would stand still until the stream has drained.
inline void wait_for(c10::Device device, const char *name) {
    TORCH_CHECK(sync_debug_mode != 2, "called a synchronizing MUSA operation");
    if (sync_debug_mode == 1) {
        TORCH_WARN("called a synchronizing MUSA operation");
    }
    const c10::DeviceGuard guard(device);
    check(ada_sim_host_wait_for(current_stream(device), name));
}

inline bool pinned_at(const void *pointer) {
    musaPointerAttributes attributes{};
    if (musaPointerGetAttributes(&attributes, pointer) != musaSuccess) {
        musaGetLastError();
    }
    return attributes.type == musaMemoryTypeHost;
}

// The index of a device that exists; a negative one means the current device.
inline c10::DeviceIndex resolve(c10::DeviceIndex index) {
    check(index < device_count() ? musaSuccess : musaErrorInvalidDevice);
    return index < 0 ? current_device().index() : index;
}

} // namespace sim
