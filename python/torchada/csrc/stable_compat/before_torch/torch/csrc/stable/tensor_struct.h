// Adds to torch::stable::Tensor without editing torch: while its header is read, the name of one
// method is a macro that declares more. Those that a torch may have already are templates, which
// then lose to its own.
#pragma once
#pragma GCC system_header

#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/stable/accelerator.h>
#include <torch/headeronly/core/ScalarType.h>
#include <torch/headeronly/util/HeaderOnlyArrayRef.h>
#include <torch/headeronly/util/shim_utils.h>

#include <cstring>
#include <limits>

#define TORCHADA_QUERY(Type, name, getter) \
    Type name{};                           \
    TORCH_ERROR_CODE_CHECK(getter(get(), &name))

// The porter turns is_cuda() into the first of these.
#define TORCHADA_METHODS_FOR_ALL                                        \
    template <int = 0> bool is_privateuseone() const {                  \
        TORCHADA_QUERY(int32_t, type, aoti_torch_get_device_type);      \
        return type == aoti_torch_device_type_privateuse1();            \
    }                                                                   \
    template <int = 0> size_t element_size() const {                    \
        TORCHADA_QUERY(int32_t, dtype, aoti_torch_get_dtype);           \
        return aoti_torch_dtype_element_size(dtype);                    \
    }                                                                   \
    template <int = 0> int64_t storage_offset() const {                 \
        TORCHADA_QUERY(int64_t, offset, aoti_torch_get_storage_offset); \
        return offset;                                                  \
    }

#if __has_include(<torch/csrc/stable/version.h>) // torch 2.10 and later

#include <torch/csrc/stable/device_struct.h>
#define is_cpu()             \
    torchada_anchor() const; \
    TORCHADA_METHODS_FOR_ALL bool is_cpu()
#include_next <torch/csrc/stable/tensor_struct.h>
#undef is_cpu

#else

#include <torch/csrc/stable/device.h>
// The `inline` mends torch 2.9, which defines scalar_type() in a header without it: no two sources
// that include that could be linked.
#define scalar_type()                                               \
    torchada_anchor() const;                                        \
    TORCHADA_METHODS_FOR_ALL                                        \
    template <class T = void> T *mutable_data_ptr() const {         \
        return static_cast<T *>(data_ptr());                        \
    }                                                               \
    template <class T = void> const T *const_data_ptr() const {     \
        return static_cast<const T *>(data_ptr());                  \
    }                                                               \
    torch::headeronly::IntHeaderOnlyArrayRef sizes() const {        \
        TORCHADA_QUERY(int64_t *, first, aoti_torch_get_sizes);     \
        return {first, static_cast<size_t>(dim())};                 \
    }                                                               \
    torch::headeronly::IntHeaderOnlyArrayRef strides() const {      \
        TORCHADA_QUERY(int64_t *, first, aoti_torch_get_strides);   \
        return {first, static_cast<size_t>(dim())};                 \
    }                                                               \
    Device device() const {                                         \
        TORCHADA_QUERY(int32_t, type, aoti_torch_get_device_type);  \
        return {static_cast<DeviceType>(type), get_device_index()}; \
    }                                                               \
    inline ScalarType scalar_type()
#include_next <torch/csrc/stable/tensor_struct.h>
#undef scalar_type

#endif

#undef TORCHADA_METHODS_FOR_ALL
#undef TORCHADA_QUERY
