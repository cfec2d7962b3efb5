"""The parts of Tensor that name CUDA without a device string."""

from collections.abc import Callable
from typing import Any

import torch

from .. import _C
from .changes import Changes
from .registry import patch


@patch("tensor methods", "Tensor.cuda(), is_cuda and type() mean MUSA; so does Module.cuda().")
def tensor_methods(changes: Changes) -> None:
    base = torch._C.TensorBase
    changes.on_undo(_C.tensor_undo)
    _C.tensor_install(base, base.device, base.to, torch.device("musa"))


@patch("lazy modules", "torch_musa's wrapper of Tensor.to is refused by uninitialised parameters.")
def lazy_modules(changes: Changes) -> None:
    mixin = torch.nn.parameter.UninitializedTensorMixin
    needed = [torch.Tensor.to, torch._C.TensorBase.device.__get__]
    changes.set(mixin, "_allowed_methods", [*mixin._allowed_methods, *needed])


def _new_on_card(cls: type, *args: Any, **kwargs: Any) -> Any:
    """The default device does not reach torch.Tensor(2, 3)."""
    tensor = torch._C.TensorBase.__new__(cls, *args, **kwargs)
    has_device = kwargs or (args and isinstance(args[0], torch.Tensor))
    return tensor.to("musa") if cls is torch.Tensor and not has_device else tensor


@patch("default tensor type", "A CUDA default tensor type makes MUSA the default device.")
def default_tensor_type(changes: Changes) -> None:
    constructor = Changes()
    changes.on_undo(constructor.undo)

    def set_type(original: Callable[[Any], None], t: Any) -> None:
        name = t if isinstance(t, str) else getattr(t, "__name__", "")
        kind = name.rpartition(".")[2]
        on_card = name == f"torch.cuda.{kind}" or t is getattr(torch.musa, kind, None)
        original(getattr(torch, kind) if on_card else t)
        # torch's own default tensor type can only be on CUDA or the CPU.
        if on_card or torch.get_default_device().type == "musa":
            torch.set_default_device("musa" if on_card else None)
        constructor.undo()
        if on_card:
            constructor.set(torch.Tensor, "__new__", staticmethod(_new_on_card))

    changes.wrap(torch, "set_default_tensor_type", set_type)


def _dlpack_device(original: Callable[[Any], Any], self: Any) -> Any:
    if self.device.type != "musa":
        return original(self)
    return torch.utils.dlpack.DLDeviceType.kDLExtDev, self.device.index


@patch("DLPack", "Tensor.__dlpack_device__() does not know MUSA.", below="2.13.0")
def dlpack(changes: Changes) -> None:
    changes.wrap(torch.Tensor, "__dlpack_device__", _dlpack_device)


@patch("save_on_cpu", "It pins memory only if torch.cuda.is_available().")
def save_on_cpu(changes: Changes) -> None:
    hooks = torch.autograd.graph.save_on_cpu
    changes.translate(hooks, "__init__", "device_type", _C.translate_device)
