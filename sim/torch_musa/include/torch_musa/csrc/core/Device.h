#pragma once

#include <torch_musa/csrc/core/MUSAException.h>

#include <c10/core/Device.h>

#define MUSA_COMPILE_TIME_MAX_GPUS 16

namespace c10::musa {

inline DeviceIndex current_device() {
    int device = 0;
    C10_MUSA_CHECK(musaGetDevice(&device));
    return static_cast<DeviceIndex>(device);
}

inline void set_device(DeviceIndex device) {
    C10_MUSA_CHECK(musaSetDevice(device));
}

inline void Synchronize() {
    C10_MUSA_CHECK(musaDeviceSynchronize());
}

} // namespace c10::musa
