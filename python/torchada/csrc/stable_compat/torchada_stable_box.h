// Pass this to -include. On torch 2.9 it adds TORCH_BOX and the operators that 2.10 brought.
#pragma once

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/macros.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

#ifndef CUDA_VERSION
#define CUDA_VERSION 0
#endif

#if !__has_include(<torch/csrc/stable/version.h>)

#include <tuple>
#include <utility>

namespace torchada {

// A tuple or a pair goes on the stack a member at a time.
template <class Result, class = void> struct Results {
    static constexpr size_t count = 1;
    static void push(StableIValue *stack, const Result &result) {
        *stack = from(result);
    }
};
template <class Result>
struct Results<Result, std::void_t<decltype(std::tuple_size<Result>::value)>> {
    static constexpr size_t count = std::tuple_size_v<Result>;
    static void push(StableIValue *stack, const Result &result) {
        std::apply([&](const auto &...member) { ((*stack++ = from(member)), ...); }, result);
    }
};

template <class Result, class... Parameters, size_t... index>
void call_unboxed(Result (*function)(Parameters...), StableIValue *stack, uint64_t outputs,
                  std::index_sequence<index...>) {
    std::tuple<std::decay_t<Parameters>...> arguments{
        to<std::decay_t<Parameters>>(stack[index])...};
    if constexpr (std::is_void_v<Result>) {
        STD_TORCH_CHECK(outputs == 0, "the schema has results, and the function has none");
        function(std::forward<Parameters>(std::get<index>(arguments))...);
    } else {
        using Returned = Results<std::decay_t<Result>>;
        STD_TORCH_CHECK(outputs == Returned::count, "the schema has ", outputs,
                        " results, and the function ", size_t{Returned::count});
        Returned::push(stack, function(std::forward<Parameters>(std::get<index>(arguments))...));
    }
}

template <class Result, class... Parameters>
void call_unboxed(Result (*function)(Parameters...), StableIValue *stack, uint64_t inputs,
                  uint64_t outputs) {
    STD_TORCH_CHECK(inputs == sizeof...(Parameters), "the schema has ", inputs,
                    " arguments, and the function ", sizeof...(Parameters));
    call_unboxed(function, stack, outputs, std::index_sequence_for<Parameters...>());
}

template <auto function> void boxed(StableIValue *stack, uint64_t inputs, uint64_t outputs) {
    call_unboxed(function, stack, inputs, outputs);
}

inline std::vector<int64_t> dense_strides(torch::headeronly::IntHeaderOnlyArrayRef sizes) {
    std::vector<int64_t> strides(sizes.size(), 1);
    for (size_t i = sizes.size(); i > 1; i--) {
        strides[i - 2] = strides[i - 1] * std::max<int64_t>(sizes[i - 1], 1);
    }
    return strides;
}

} // namespace torchada

#define TORCH_BOX(...) (&::torchada::boxed<__VA_ARGS__>)

namespace torch::stable {

// Only the strided layout and unpinned memory can be asked for, by leaving both out.
inline Tensor empty(headeronly::IntHeaderOnlyArrayRef sizes,
                    std::optional<ScalarType> dtype = std::nullopt,
                    std::nullopt_t /*layout*/ = std::nullopt,
                    std::optional<Device> device = std::nullopt) {
    const Device place = device.value_or(DeviceType::CPU);
    auto type = static_cast<int32_t>(place.type());
    auto code = dtype ? to<int32_t>(from(*dtype)) : aoti_torch_dtype_float32();
    AtenTensorHandle made = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch_empty_strided(
        static_cast<int64_t>(sizes.size()), sizes.data(), torchada::dense_strides(sizes).data(),
        code, type, place.index(), &made));
    return Tensor(made);
}

inline Tensor from_blob(void *data, headeronly::IntHeaderOnlyArrayRef sizes,
                        headeronly::IntHeaderOnlyArrayRef strides, Device device, ScalarType dtype,
                        int64_t storage_offset = 0) {
    AtenTensorHandle made = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch_create_tensor_from_blob(
        data, static_cast<int64_t>(sizes.size()), sizes.data(), strides.data(), storage_offset,
        to<int32_t>(from(dtype)), static_cast<int32_t>(device.type()), device.index(), &made));
    return Tensor(made);
}

inline Tensor contiguous(const Tensor &self) {
    if (self.is_contiguous()) {
        return self;
    }
    const Tensor copy = empty(self.sizes(), self.scalar_type(), std::nullopt, self.device());
    TORCH_ERROR_CODE_CHECK(aoti_torch_copy_(copy.get(), self.get(), 0));
    return copy;
}

inline Tensor flatten(const Tensor &self, int64_t first = 0, int64_t last = -1) {
    StableIValue stack[] = {from(self), from(first), from(last)};
    TORCH_ERROR_CODE_CHECK(aoti_torch_call_dispatcher("aten::flatten", "using_ints", stack));
    return to<Tensor>(stack[0]);
}

} // namespace torch::stable

#if __has_include(<mublas.h>)
#include <mublas.h>

namespace at::musa {
mublasHandle_t getCurrentMUSABlasHandle();
}

inline AOTITorchError torch_get_current_musa_blas_handle(void **handle) {
    *handle = at::musa::getCurrentMUSABlasHandle();
    return AOTI_TORCH_SUCCESS;
}

inline AOTITorchError torch_get_current_cuda_blas_handle(void **handle) {
    return torch_get_current_musa_blas_handle(handle);
}
#endif

#endif
