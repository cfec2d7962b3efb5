#pragma once

#include <cstdint>
#include <string>

namespace c10 {
struct __attribute__((visibility("default"))) Device {
    enum : int8_t { CPU, CUDA, MUSA = 20 };
    explicit Device(const std::string &text);
    int8_t type;
    int8_t index;
};
} // namespace c10
