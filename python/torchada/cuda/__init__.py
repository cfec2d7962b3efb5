"""torch.musa on a MUSA host and torch.cuda elsewhere, for code that wants one spelling for both.

Unlike torch.cuda.is_available(), the one here tells whether there is a MUSA device.
"""

from typing import Any

import torch

from .._devices import translate_device
from .._platform import load_musa

_backend: Any = torch.musa if load_musa() else torch.cuda

_WITH_A_DEVICE = {
    name: name
    for name in (
        *("get_device_capability", "get_device_name", "get_device_properties", "synchronize"),
        *("memory_allocated", "max_memory_allocated", "memory_reserved", "max_memory_reserved"),
        *("reset_peak_memory_stats", "set_device"),
    )
} | {
    "memory_cached": "memory_reserved",
    "max_memory_cached": "max_memory_reserved",
    "reset_max_memory_allocated": "reset_peak_memory_stats",
    "reset_max_memory_cached": "reset_peak_memory_stats",
}
_AS_THEY_ARE = (
    *("is_available", "device_count", "current_device", "empty_cache"),
    *("Stream", "Event", "current_stream", "default_stream", "stream"),
)

__all__ = [*_WITH_A_DEVICE, *_AS_THEY_ARE, "amp", "nvtx", "random"]


def _taking_a_device(name: str, target: str) -> Any:
    def function(device: Any = None) -> Any:
        return getattr(_backend, target)(translate_device(device))

    function.__name__ = function.__qualname__ = name
    return function


globals().update({name: _taking_a_device(name, target) for name, target in _WITH_A_DEVICE.items()})
globals().update({name: getattr(_backend, name) for name in _AS_THEY_ARE})

from . import amp, nvtx, random  # noqa: E402
