#pragma once

#include <torch_musa/csrc/core/Device.h>

namespace c10::musa {

inline DeviceIndex device_count() noexcept {
    int count = 0;
    C10_MUSA_IGNORE_ERROR(musaGetDeviceCount(&count));
    return static_cast<DeviceIndex>(count);
}

inline void device_synchronize() {
    Synchronize();
}

inline void stream_synchronize(musaStream_t stream) {
    C10_MUSA_CHECK(musaStreamSynchronize(stream));
}

} // namespace c10::musa
