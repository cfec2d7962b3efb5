// Handlers that give an operator a fault of the real one. _sim/releases.py says which, and when.
#pragma once

#include "relabel.hpp"

namespace sim {

inline const at::Tensor &argument_at(const c10::OperatorHandle &op, const torch::jit::Stack &stack,
                                     size_t index) {
    return stack[stack.size() - op.schema().arguments().size() + index].toTensor();
}

inline void waits(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    wait_for(common_device(op, *stack), name_of(op));
    relabel(op, stack);
}

inline void waits_on_bool(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    const bool on_bool = argument_at(op, *stack, 0).scalar_type() == at::kBool &&
                         argument_at(op, *stack, 1).scalar_type() == at::kBool;
    (on_bool ? waits : relabel)(op, stack);
}

inline void waits_and_lacks_double(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    TORCH_CHECK(argument_at(op, *stack, 0).scalar_type() != at::kDouble, op.operator_name(),
                " has no MUSA kernel for Double");
    waits(op, stack);
}

} // namespace sim
