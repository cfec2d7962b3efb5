// torch::stable::Device, for torch 2.9.
#pragma once

#include <c10/core/DeviceType.h>
#include <torch/csrc/stable/accelerator.h>

namespace torch::headeronly {
using c10::DeviceType;
}

namespace torch::stable {

using accelerator::DeviceIndex;
using headeronly::DeviceType;

class Device {
public:
    Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
    DeviceType type() const noexcept {
        return type_;
    }
    DeviceIndex index() const noexcept {
        return index_;
    }
    bool has_index() const noexcept {
        return index_ >= 0;
    }
    bool is_cpu() const noexcept {
        return type_ == DeviceType::CPU;
    }
    bool is_privateuseone() const noexcept {
        return type_ == DeviceType::PrivateUse1;
    }
    bool operator==(const Device &other) const noexcept {
        return type_ == other.type_ && index_ == other.index_;
    }
    bool operator!=(const Device &other) const noexcept {
        return !(*this == other);
    }

private:
    DeviceType type_;
    DeviceIndex index_;
};

} // namespace torch::stable
