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


def _set_default_tensor_type(original: Callable[[Any], None], t: Any) -> None:
    name = t if isinstance(t, str) else getattr(t, "__name__", "")
    kind = name.rpartition(".")[2]
    on_card = name == f"torch.cuda.{kind}" or t is getattr(torch.musa, kind, None)
    original(getattr(torch, kind) if on_card else t)
    # torch's own default tensor type can only be on CUDA or the CPU.
    if on_card or torch.get_default_device().type == "musa":
        torch.set_default_device("musa" if on_card else None)


@patch("default tensor type", "A CUDA default tensor type makes MUSA the default device.")
def default_tensor_type(changes: Changes) -> None:
    changes.wrap(torch, "set_default_tensor_type", _set_default_tensor_type)
