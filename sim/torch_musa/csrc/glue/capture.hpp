// Operators in a graph. As on a card, capturing one changes no device memory, and the graph holds
// the addresses of its tensors without keeping them alive.
#pragma once

#include "arguments.hpp"

namespace sim {

// Learns the shapes of the results by running the kernel on stand-ins, since the real inputs do not
// exist yet. Zeros suit indices, ones suit divisors and weights, and a few kernels need real data.
inline torch::jit::Stack rehearse(const c10::OperatorHandle &op, const torch::jit::Stack &arguments,
                                  c10::Device device) {
    const auto attempt = [&](Twins::Bytes bytes) {
        Twins twins(bytes);
        auto stack = arguments;
        arguments_to_host(op, stack, twins, [](const c10::IValue & /*given*/) {
            return at::detail::createCPUGenerator();
        });
        run_cpu_kernel(op, &stack);
        results_to_device(op, stack, twins, device);
        return stack;
    };
    for (const auto bytes : {Twins::Bytes::zeros, Twins::Bytes::ones}) {
        try {
            return attempt(bytes);
        } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the last attempt tells
        }
    }
    return attempt(Twins::Bytes::copied);
}

inline std::vector<at::Tensor> tensors_in(torch::jit::Stack values) {
    std::vector<at::Tensor> found;
    for (auto &value : values) {
        map_tensors(value, [&](const at::Tensor &tensor) { return found.emplace_back(tensor); });
    }
    return found;
}

inline void capture(const c10::OperatorHandle &op, torch::jit::Stack &stack, c10::Device device) {
    auto arguments = torch::jit::pop(stack, op.schema().arguments().size());
    for_arguments(op, arguments, [&](const c10::Argument &argument, c10::IValue &value) {
        TORCH_CHECK(!takes_generator(argument) || device_generator(value, device).may_be_captured,
                    "Attempt to increase offset for a MUSA generator not in capture mode.");
        // A kernel gets the value of a CPU scalar when it is launched.
        map_tensors(value, [](const at::Tensor &tensor) {
            return tensor.is_cpu() && !tensor.unsafeGetTensorImpl()->is_wrapped_number()
                       ? tensor.clone()
                       : tensor;
        });
    });
    const auto results = rehearse(op, arguments, device);
    stack.insert(stack.end(), results.begin(), results.end());

    Twins twins;
    arguments_to_host(op, arguments, twins, [](const c10::IValue &given) { return given; });
    auto targets = tensors_in(results);
    for (auto &target : targets) {
        target = twins.to_host(target);
    }
    submit(device, ADA_SIM_OPERATOR, op.schema().name().c_str(), [op, arguments, targets, device] {
        auto call = arguments;
        for_arguments(op, call, [&](const c10::Argument &argument, c10::IValue &value) {
            if (takes_generator(argument)) {
                value = device_generator(value, device).advance();
            }
        });
        touch_arguments(op, call);
        run_cpu_kernel(op, &call);
        const auto made = tensors_in(std::move(call));
        for (size_t i = 0; i < targets.size(); i++) {
            if (!made.at(i).is_same(targets[i]) && !targets[i]._is_zerotensor()) {
                touch(targets[i], true);
                targets[i].copy_(made[i]);
            }
        }
    });
}

} // namespace sim
