"""The parts of Tensor that name CUDA without a device string."""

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
