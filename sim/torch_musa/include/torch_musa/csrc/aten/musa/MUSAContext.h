#pragma once

#include <torch_musa/csrc/aten/musa/Exceptions.h>
#include <torch_musa/csrc/aten/musa/MUSAContextLight.h>
#include <torch_musa/csrc/core/MUSAStream.h>

#include <ATen/Context.h>

namespace at::musa {

inline int64_t getNumGPUs() {
    return c10::musa::device_count();
}

inline bool is_available() {
    return getNumGPUs() > 0;
}

} // namespace at::musa
