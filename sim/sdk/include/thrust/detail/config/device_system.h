// Thrust itself comes from NVIDIA's package. These few headers stand before it, and make the
// simulated card its device. What they leave alone is looked up among the system for the CPU.
#pragma once

#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#include_next <thrust/detail/config/device_system.h>

#undef __THRUST_DEVICE_SYSTEM_NAMESPACE
#undef __THRUST_DEVICE_SYSTEM_ROOT
#define __THRUST_DEVICE_SYSTEM_NAMESPACE musa
// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a folder
#define __THRUST_DEVICE_SYSTEM_ROOT thrust/system/cpp
