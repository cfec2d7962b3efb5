"""Mixed precision, which compares its device type with "cuda" in Python."""

import types
from typing import Any

import torch

from .._C import translate_device
from .changes import Changes
from .registry import patch


def _get_autocast_gpu_dtype() -> torch.dtype:
    return torch.get_autocast_dtype("musa")


def _set_autocast_gpu_dtype(dtype: torch.dtype) -> None:
    torch.set_autocast_dtype("musa", dtype)


def _is_autocast_enabled(device_type: str = "musa") -> bool:
    return torch._C.is_autocast_enabled(device_type)


def _set_autocast_enabled(*args: Any, **kwargs: Any) -> None:
    device_type = ("musa",) if len(args) + len(kwargs) == 1 else ()
    torch._C.set_autocast_enabled(*device_type, *args, **kwargs)


@patch("autocast", "Every spelling of autocast, custom_fwd and GradScaler acts on MUSA.")
def autocast(changes: Changes) -> None:
    # The classes in torch.cuda.amp derive from these two.
    changes.translate(torch.amp.autocast, "__init__", "device_type", translate_device)
    changes.translate(torch.amp.GradScaler, "__init__", "device", translate_device)
    changes.translate(torch.amp.autocast_mode, "_cast", "device_type", translate_device)
    # The forms that take no device mean CUDA. torch_musa 2.7.1 has wrapped two of them already.
    for function in (
        _get_autocast_gpu_dtype,
        _set_autocast_gpu_dtype,
        _is_autocast_enabled,
        _set_autocast_enabled,
    ):
        name = function.__name__.removeprefix("_")
        if isinstance(getattr(torch, name, None), types.BuiltinFunctionType):
            changes.set(torch, name, function)
