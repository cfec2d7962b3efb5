// Helpers for kernels that take their arguments on a stack.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/stack.h>

namespace sim {

// Replaces each defined tensor in `value`, which may be a list, by `change(tensor)`.
template <typename Change> void map_tensors(c10::IValue &value, const Change &change) {
    if (value.isTensor() && value.toTensor().defined()) {
        value = change(value.toTensor());
    } else if (value.isTensorList() || value.isOptionalTensorList()) {
        // The caller may share the list.
        const auto list = value.toList().copy();
        for (size_t i = 0; i < list.size(); i++) {
            c10::IValue item = list.get(i);
            map_tensors(item, change);
            list.set(i, std::move(item));
        }
        value = list;
    }
}

// Calls `visit(tensor)` for each defined tensor in `value`.
template <typename Visit> void for_tensors(const c10::IValue &value, const Visit &visit) {
    if (value.isTensor() && value.toTensor().defined()) {
        visit(value.toTensor());
    } else if (value.isTensorList() || value.isOptionalTensorList()) {
        for (const auto &item : value.toListRef()) {
            for_tensors(item, visit);
        }
    }
}

// Calls `visit(argument, value)` for each argument of `op`.
template <typename Visit>
void for_arguments(const c10::OperatorHandle &op, torch::jit::Stack &stack, const Visit &visit) {
    const auto &arguments = op.schema().arguments();
    for (size_t i = 0; i < arguments.size(); i++) {
        visit(arguments[i], stack[stack.size() - arguments.size() + i]);
    }
}

} // namespace sim
