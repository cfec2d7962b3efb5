"""Lets Inductor compile for the card. It emits C++ kernels, where the real package emits Triton."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor

from ._sim import commands

_READS, _WRITES, _MUTATES = "r", "w", "m"


def launch(name: str, kernel: Callable[..., None], roles: str, *arguments: Any) -> None:
    """What generated code calls in place of a kernel. `roles` has a letter for each argument."""
    on_card = [at for at, value in enumerate(arguments) if getattr(value, "is_musa", False)]
    if not on_card:
        kernel(*arguments)
        return
    # A kernel gets the value of a CPU scalar when it is launched.
    rest = [
        None if at in on_card else value.clone() if isinstance(value, Tensor) else value
        for at, value in enumerate(arguments)
    ]

    def run(*views: Tensor) -> None:
        given = dict(zip(on_card, views, strict=True))
        kernel(*(given.get(at, value) for at, value in enumerate(rest)))

    # It fills the buffers that are its own. Of the others it may use any part.
    uses = [
        commands.Use(arguments[at], roles[at] != _READS, roles[at] != _WRITES) for at in on_card
    ]
    commands.submit("compiled", name, uses[0].tensor.device.index, uses, run)


def _role(name: str, c_type: str) -> str:
    from torch._inductor.virtualized import V

    if c_type.startswith("const "):
        return _READS
    return _MUTATES if name in V.graph.graph_inputs else _WRITES


def _refuse_cpp_wrapper(*args: Any, **kwargs: Any) -> NoReturn:
    raise NotImplementedError("The simulated card runs Inductor's Python wrapper, not its C++ one.")


def _init_inductor_backend_registration() -> None:
    from torch._inductor.codegen import common, cpp, cpu_device_op_overrides, wrapper

    class KernelCalls:
        """Inductor calls C++ kernels on the CPU only, and allocates with no device index."""

        def _generate_kernel_call_helper(
            self: Any, name: str, arguments: Any, **options: Any
        ) -> None:
            pairs = zip(arguments, options["arg_types"], strict=True)
            roles = "".join(_role(str(argument), c_type) for argument, c_type in pairs)
            start = [repr(name), name, repr(roles)]
            self.writeline(
                self.wrap_kernel_call("torch.musa._inductor.launch", [*start, *arguments])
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

    class CppWrapper(wrapper.PythonWrapperCodegen):
        create = staticmethod(_refuse_cpp_wrapper)

    common.register_device_op_overrides("musa", cpu_device_op_overrides.CpuDeviceOpOverrides())
    common.register_backend_for_device("musa", cpp.CppScheduling, Wrapper, CppWrapper)


def _survive_the_look_at_cuda() -> None:
    """For its cache key Inductor asks torch.cuda about the card. The vendor's torch goes on too."""
    from torch._inductor.codecache import CacheBase

    describe = CacheBase.get_system

    @functools.cache
    def get_system() -> dict[str, Any]:
        try:
            return describe()
        except AttributeError:
            return {"hash": "musa"}

    CacheBase.get_system = staticmethod(get_system)


def register_when_needed() -> None:
    """The real package patches torch so that Inductor's own start-up calls the function above."""
    _survive_the_look_at_cuda()
    config = torch._inductor.config
    # Inductor takes a device that it does not know to have CUDA's backend, and Triton's freedom in
    # ordering loops. These are part of its cache key, so they are set before the first look-up.
    config.cuda_backend = "cpp"
    for option in ("loop_ordering_after_fusion", "loop_reindexing_after_fusion"):
        if hasattr(config, option):
            setattr(config, option, False)
    lookup = torch.utils.backend_registration._get_custom_mod_func

    def registering_lookup(name: str) -> Any:
        if name == "Scheduling":  # Inductor asks only while the device has no backend
            _init_inductor_backend_registration()
        return lookup(name)

    torch.utils.backend_registration._get_custom_mod_func = registering_lookup
