// Gives torch::stable::Device what the porter makes of is_cuda(). tensor_struct.h explains how.
#pragma once
#pragma GCC system_header

#define is_cpu()                                                \
    torchada_anchor() const;                                    \
    template <int = 0> bool is_privateuseone() const noexcept { \
        return type() == DeviceType::PrivateUse1;               \
    }                                                           \
    bool is_cpu()
#include_next <torch/csrc/stable/device_struct.h>
#undef is_cpu
