// The runtime's devices and errors, in torch's terms.
#pragma once

#include "../core/core.h"

#include <c10/core/Device.h>
#include <c10/core/DispatchKey.h>
#include <c10/util/Exception.h>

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

inline musaStream_t current_stream(c10::Device device) {
    return ada_core_current_stream(device.index());
}

inline bool is_capturing(c10::Device device) {
    auto status = musaStreamCaptureStatusNone;
    if (musaStream_t stream = current_stream(device)) {
        check(musaStreamIsCapturing(stream, &status));
    }
    return status != musaStreamCaptureStatusNone;
}

// Marks a point at which a card's host would stand still until the stream has drained.
inline void wait_for(c10::Device device) {
    check(ada_sim_host_wait(current_stream(device)));
}

// The index of a device that exists; a negative one means the current device.
inline c10::DeviceIndex resolve(c10::DeviceIndex index) {
    check(index < device_count() ? musaSuccess : musaErrorInvalidDevice);
    return index < 0 ? current_device().index() : index;
}

} // namespace sim
