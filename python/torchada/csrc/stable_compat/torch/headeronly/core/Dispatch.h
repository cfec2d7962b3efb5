// A switch over dtypes, for torch 2.9.
#pragma once

#include <torch/headeronly/core/ScalarType.h>
#include <torch/headeronly/util/Exception.h>

namespace torchada {

template <c10::ScalarType> struct TypeOf;
#define TORCHADA_TYPE_OF(Type, name)                   \
    template <> struct TypeOf<c10::ScalarType::name> { \
        using type = Type;                             \
    };
AT_FORALL_SCALAR_TYPES_WITH_COMPLEX_AND_QINTS(TORCHADA_TYPE_OF)
#undef TORCHADA_TYPE_OF

} // namespace torchada

#define THO_DISPATCH_CASE(dtype, ...)                                               \
    case dtype: {                                                                   \
        using scalar_t [[maybe_unused]] = typename ::torchada::TypeOf<dtype>::type; \
        return __VA_ARGS__();                                                       \
    }

#define THO_DISPATCH_SWITCH(dtype, name, ...)                                                   \
    [&] {                                                                                       \
        const c10::ScalarType torchada_dtype = (dtype);                                         \
        switch (torchada_dtype) {                                                               \
            __VA_ARGS__                                                                         \
        default:                                                                                \
            throw std::runtime_error(std::string(name) + " not implemented for dtype number " + \
                                     std::to_string(static_cast<int>(torchada_dtype)));         \
        }                                                                                       \
    }()
