#pragma once

#include <torch_musa/csrc/core/MUSAStream.h>

#include <c10/core/StreamGuard.h>

namespace ada_sim {

inline c10::Device on_card(c10::Device device) {
    TORCH_CHECK(device.is_privateuseone(), "expected a MUSA device, but got ", device);
    return device;
}

} // namespace ada_sim

namespace c10::musa {

struct MUSAGuard : DeviceGuard {
    explicit MUSAGuard(Device device) : DeviceGuard(ada_sim::on_card(device)) {}
    explicit MUSAGuard(DeviceIndex index) : DeviceGuard(Device(kMUSA, index)) {}
    void set_device(Device device) {
        reset_device(ada_sim::on_card(device));
    }
};

struct OptionalMUSAGuard : OptionalDeviceGuard {
    explicit OptionalMUSAGuard() = default;
    explicit OptionalMUSAGuard(std::optional<Device> device) {
        if (device) {
            set_device(*device);
        }
    }
    explicit OptionalMUSAGuard(std::optional<DeviceIndex> index) {
        if (index) {
            set_index(*index);
        }
    }
    void set_device(Device device) {
        reset_device(ada_sim::on_card(device));
    }
    void set_index(DeviceIndex index) {
        reset_device(Device(kMUSA, index));
    }
};

struct MUSAStreamGuard : StreamGuard {
    using StreamGuard::StreamGuard;
};

struct OptionalMUSAStreamGuard : OptionalStreamGuard {
    using OptionalStreamGuard::OptionalStreamGuard;
};

} // namespace c10::musa
