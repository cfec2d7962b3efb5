#pragma once

#include <torch_musa/csrc/core/MUSAException.h>

#include <ATen/Dispatch.h>
#include <ATen/core/TensorBase.h>

namespace at::musa {
constexpr c10::DeviceType kMUSA = c10::DeviceType::PrivateUse1;
constexpr c10::DispatchKey kMUSAKey = c10::DispatchKey::PrivateUse1;
} // namespace at::musa

namespace at {
using musa::kMUSA;
}
