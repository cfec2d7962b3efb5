#pragma once

#include <torch_musa/csrc/aten/context.h>
#include <torch_musa/csrc/core/MUSAFunctions.h>

#include <c10/core/Allocator.h>

#include <vector>

namespace at::musa {

inline musaDeviceProp *getDeviceProperties(c10::DeviceIndex device) {
    musaDeviceProp *card = nullptr;
    C10_MUSA_CHECK(
        ada_sim_kernels_properties(&card, device < 0 ? c10::musa::current_device() : device));
    return card;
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
