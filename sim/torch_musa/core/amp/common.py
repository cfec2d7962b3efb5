from collections.abc import Callable
from typing import Any

import torch

from ...version import _since
from ..device import is_available, is_bf16_supported


def amp_definitely_not_available() -> bool:
    return not is_available()


def get_amp_supported_dtype() -> list[torch.dtype]:
    wide = [torch.float32] if _since("2.11.0.post2") else []
    return [torch.float16, *wide, *([torch.bfloat16] if is_bf16_supported() else [])]


def _defaulting_to_musa(function: Callable[..., Any], other_arguments: int) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        device_type = ("musa",) if len(args) + len(kwargs) == other_arguments else ()
        return function(*device_type, *args, **kwargs)

    return call


def _hook_autocast_common() -> None:
    """The real package wraps these two, and leaves get_autocast_gpu_dtype to mean CUDA."""
    torch.is_autocast_enabled = _defaulting_to_musa(torch.is_autocast_enabled, 0)
    torch.set_autocast_enabled = _defaulting_to_musa(torch.set_autocast_enabled, 1)
