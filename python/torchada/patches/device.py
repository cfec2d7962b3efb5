"""Device strings: the redirect in C, and its self-check."""

import importlib.machinery
from collections.abc import Callable
from typing import Any

import torch

from .. import _C
from .changes import Changes
from .registry import patch

_TYPES = torch._C._autograd.DeviceType
_SAMPLES = {"cuda": "musa", "cuda:1": "musa:1", "cuda:10": "musa:10", "cpu": "cpu"}


def _check_redirect() -> None:
    if _C.device_type_code(torch.device("musa")) != _TYPES.PrivateUse1.value:
        raise RuntimeError("torch.device is not laid out as expected")
    # One parser lies in libtorch_python and the other in libtorch_cpu.
    for parse in (torch.device, torch.ops.aten.device):
        if [str(parse(name)) for name in _SAMPLES] != list(_SAMPLES.values()):
            raise RuntimeError(f"{parse} does not go through the redirect")
    try:
        torch.device("cuda:x")
    except RuntimeError:
        return
    raise RuntimeError("a malformed device string was accepted")


def rescan_after(load: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    result = load(*args, **kwargs)
    _C.redirect_rescan()
    return result


@patch("device strings", 'Reads "cuda" as MUSA wherever torch or an extension parses a device.')
def redirect(changes: Changes) -> None:
    _C.redirect_install("libc10.so", _TYPES.CUDA.value, _TYPES.PrivateUse1.value)
    changes.on_undo(_C.redirect_undo)
    _check_redirect()
    changes.wrap(importlib.machinery.ExtensionFileLoader, "create_module", rescan_after)
    changes.wrap(type(torch.ops), "load_library", rescan_after)
