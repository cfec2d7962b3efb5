// What torch asks a backend outside its operators.
#pragma once

#include "allocators.hpp"
#include "generator.hpp"

#include <ATen/detail/PrivateUse1HooksInterface.h>

namespace sim {

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override {
        return true;
    }
    bool isAvailable() const override {
        return device_count() > 0;
    }
    bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override {
        return true;
    }
    c10::DeviceIndex deviceCount() const override {
        return device_count();
    }
    c10::DeviceIndex getCurrentDevice() const override {
        return current_device().index();
    }
    const at::Generator &getDefaultGenerator(c10::DeviceIndex index) const override {
        return default_generator(index);
    }
    at::Generator getNewGenerator(c10::DeviceIndex index) const override {
        return at::make_generator<Generator>(index);
    }
    c10::Allocator *getPinnedMemoryAllocator() const override {
        return &pinned_allocator();
    }
    bool isPinnedPtr(const void *pointer) const override {
        return pinned_at(pointer);
    }
    c10::Device getDeviceFromPtr(void *pointer) const override {
        musaPointerAttributes attributes{};
        check(musaPointerGetAttributes(&attributes, pointer));
        TORCH_CHECK(attributes.type == musaMemoryTypeDevice, "the pointer is not to MUSA memory");
        return device_at(attributes.device);
    }
    void resizePrivateUse1Bytes(const c10::Storage &storage, size_t size) const override {
        resize_storage(storage, size);
    }
};

} // namespace sim
