"""The functions of torch.cuda that read NVML. Here they read MUSA's management library."""

from collections.abc import Callable
from typing import Any

import torch

import torch_musa
from _torchada import host

from .. import _C
from .changes import Changes
from .facade import bind
from .registry import patch

_READINGS = {
    "clock_rate": _C.READ_GPU_CLOCK,
    "device_memory_used": _C.READ_MEMORY_USED,
    "memory_usage": _C.READ_MEMORY_PERCENT,
    "power_draw": _C.READ_MILLIWATTS,
    "temperature": _C.READ_CELSIUS,
    "utilization": _C.READ_GPU_PERCENT,
}


def _reader(name: str, reading: int) -> Callable[[Any], int]:
    def read(device: Any = None) -> int:
        index = torch.cuda._get_device_index(device, optional=True)
        if not 0 <= index < torch_musa.device_count():
            raise RuntimeError(f"device {index} is not visible")
        value = _C.card_reading(host.card_in_machine(index), reading)
        if value is None:
            raise NotImplementedError(
                f"torch.cuda.{name} has no value: MUSA's management library gives none"
            )
        return value

    read.__name__ = read.__qualname__ = name
    return read


@patch("monitoring", "torch.cuda.utilization() and the like read MUSA's management library.")
def monitoring(changes: Changes) -> None:
    for name, reading in _READINGS.items():
        bind(changes, name, _reader(name, reading))
