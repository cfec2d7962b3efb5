"""What the vendor's build of torch has, and PyPI's does not."""

from typing import Any

import torch
from torch import Tensor
from torch._prims import rng_prims
from torch.utils.dlpack import DLDeviceType

from .._sim import arrays
from ..version import _since


def swish_glu(input: Tensor) -> Tensor:
    if input.device.type not in ("musa", "meta"):
        raise NotImplementedError(f"swish_glu is for MUSA tensors only, not {input.device}")
    if input.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise RuntimeError(f"SwiGLu only supports for float32, half and bfloat16: {input.dtype}")
    gate, value = input.float().unflatten(-1, (2, -1)).unbind(-2)
    return (torch.nn.functional.silu(gate) * value).to(input.dtype)


class SwishGLU(torch.nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        return swish_glu(input)


_torch_dlpack_device = Tensor.__dlpack_device__
_torch_array_interface = Tensor.__cuda_array_interface__


def _dlpack_device(self: Tensor) -> tuple[Any, int]:
    if self.device.type != "musa":
        return _torch_dlpack_device(self)
    return DLDeviceType.kDLExtDev, self.device.index


def _array_interface(self: Tensor) -> dict[str, Any]:
    if self.device.type != "musa":
        return _torch_array_interface.fget(self)
    if self.is_sparse:
        raise AttributeError("Can't get __cuda_array_interface__ on a sparse tensor")
    if self.requires_grad:
        raise RuntimeError("Can't get __cuda_array_interface__ on a tensor that requires grad")
    strides = tuple(stride * self.element_size() for stride in self.stride())
    return {
        "typestr": torch._tensor._dtype_to_typestr(self.dtype),
        "shape": tuple(self.shape),
        "strides": None if self.is_contiguous() else strides,
        "data": (self.data_ptr() if self.numel() else 0, False),
        "version": 2,
    }


def _run_and_save_rng_state(op: Any, *args: Any, **kwargs: Any) -> Any:
    return torch.musa.get_rng_state(), op(*args, **kwargs)


def _run_with_rng_state(state: Tensor, op: Any, *args: Any, **kwargs: Any) -> Any:
    before = torch.musa.get_rng_state()
    torch.musa.set_rng_state(state)
    result = op(*args, **kwargs)
    torch.musa.set_rng_state(before)
    return result


def _replay_random_operators() -> None:
    """Compiled activation checkpointing needs this. torch picks the kernel from a table inside a
    function, where the card takes the place of the XPU."""
    keys, device_of = torch._C.DispatchKey, rng_prims.get_device

    def get_device(args: Any, kwargs: Any) -> Any:
        # torch 2.9 finds no device in tensors of a kind that it does not list.
        kinds = (each.device.type for each in args if isinstance(each, Tensor))
        kind = device_of(args, kwargs) or next(kinds, None)
        return "xpu" if kind == "musa" else kind

    rng_prims.get_device = get_device
    for operator, kernel in (
        (rng_prims.run_and_save_rng_state, _run_and_save_rng_state),
        (rng_prims.run_with_rng_state, _run_with_rng_state),
    ):
        operator.py_impl(keys.PrivateUse1)(kernel)
        select = operator.py_kernels[keys.BackendSelect]
        select.__closure__[select.__code__.co_freevars.index("impl_xpu")].cell_contents = kernel


def apply() -> None:
    _replay_random_operators()
    torch.swish_glu = torch.nn.functional.swish_glu = swish_glu
    torch.nn.SwishGLU = torch.nn.modules.activation.SwishGLU = SwishGLU
    SwishGLU.__module__ = torch.nn.modules.activation.__name__  # where checkpoints look for it
    if _since("2.13.0"):
        Tensor.__dlpack_device__ = _dlpack_device
        Tensor.__cuda_array_interface__ = property(_array_interface)
        arrays.accept_in_factories()
