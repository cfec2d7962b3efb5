"""Lets Inductor compile for the card. It emits C++ kernels, where the real package emits Triton."""

from typing import Any

import torch


def _init_inductor_backend_registration() -> None:
    from torch._inductor.codegen import common, cpp, cpu_device_op_overrides, wrapper

    class KernelCalls:
        """Inductor knows only the CPU to run C++ kernels, and allocates with no device index."""

        def _generate_kernel_call_helper(self: Any, *args: Any, **kwargs: Any) -> None:
            super()._generate_kernel_call_helper(  # type: ignore[misc]
                *args, **(kwargs | {"device": torch.device("cpu")})
            )

        def make_allocation(self: Any, name: str, device: Any, *args: Any, **kwargs: Any) -> str:
            line = super().make_allocation(name, device, *args, **kwargs)  # type: ignore[misc]
            return line.replace("device='musa'", f"device='{device}'")

    class SubgraphWrapper(KernelCalls, wrapper.SubgraphPythonWrapperCodegen):
        pass

    class Wrapper(KernelCalls, wrapper.PythonWrapperCodegen):
        @staticmethod
        def create(is_subgraph: bool, *args: Any, **kwargs: Any) -> Any:
            return SubgraphWrapper(*args, **kwargs) if is_subgraph else Wrapper()

    # Inductor takes any device but the CPU to have Triton's freedom in these two.
    for option in ("loop_ordering_after_fusion", "loop_reindexing_after_fusion"):
        if hasattr(torch._inductor.config, option):
            setattr(torch._inductor.config, option, False)
    common.register_device_op_overrides("musa", cpu_device_op_overrides.CpuDeviceOpOverrides())
    common.register_backend_for_device("musa", cpp.CppScheduling, Wrapper)


def register_when_needed() -> None:
    """The real package patches torch so that Inductor's own start-up calls the function above."""
    lookup = torch.utils.backend_registration._get_custom_mod_func

    def registering_lookup(name: str) -> Any:
        if name == "Scheduling":  # Inductor asks only while the device has no backend
            _init_inductor_backend_registration()
        return lookup(name)

    torch.utils.backend_registration._get_custom_mod_func = registering_lookup
