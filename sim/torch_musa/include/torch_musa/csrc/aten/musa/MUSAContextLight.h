#pragma once

#include <torch_musa/csrc/core/MUSAFunctions.h>

#include <c10/core/Allocator.h>

#include <vector>

namespace at::musa {

inline musaDeviceProp *getDeviceProperties(c10::DeviceIndex device) {
    static std::vector<musaDeviceProp> cards = [] {
        std::vector<musaDeviceProp> found(c10::musa::device_count());
        for (size_t index = 0; index < found.size(); index++) {
            C10_MUSA_CHECK(musaGetDeviceProperties(&found[index], static_cast<int>(index)));
        }
        return found;
    }();
    return &cards.at(device < 0 ? c10::musa::current_device() : device);
}

inline musaDeviceProp *getCurrentDeviceProperties() {
    return getDeviceProperties(-1);
}

inline int warp_size() {
    return getCurrentDeviceProperties()->warpSize;
}

inline c10::Allocator *getMUSADeviceAllocator() {
    return c10::GetAllocator(c10::DeviceType::PrivateUse1);
}

} // namespace at::musa
