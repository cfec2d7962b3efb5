"""The caching allocator's statistics and controls."""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import torch

from .._sim.runtime import core
from ._lazy_init import is_initialized, musart
from ._utils import DeviceUnion, _get_musa_device_index
from .device import _existing

__all__ = [
    "empty_cache",
    "get_allocator_backend",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "memory_stats_as_nested_dict",
    "memory_summary",
    "reset_accumulated_memory_stats",
    "reset_peak_memory_stats",
    "set_per_process_memory_fraction",
]


def mem_get_info(device: DeviceUnion = None) -> tuple[int, int]:
    return musart().musaMemGetInfo(_get_musa_device_index(device, optional=True))


def set_per_process_memory_fraction(fraction: float, device: DeviceUnion = None) -> None:
    if not isinstance(fraction, float):
        raise TypeError(f"the fraction must be a float, not {fraction!r}")
    if not 0 <= fraction <= 1:
        raise ValueError(f"the fraction must be from 0 to 1, not {fraction}")
    core.ada_core_set_limit(_existing(device), int(fraction * mem_get_info(device)[1]))


def empty_cache() -> None:
    if is_initialized():
        core.ada_core_empty_cache()


def get_allocator_backend() -> str:
    return "native"


def memory_stats_as_nested_dict(device: DeviceUnion = None) -> dict[str, Any]:
    return torch._C._accelerator_getDeviceStats(_existing(device)) if is_initialized() else {}


def _flatten(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, int]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def memory_stats(device: DeviceUnion = None) -> dict[str, Any]:
    return OrderedDict(sorted(_flatten(memory_stats_as_nested_dict(device))))


def memory_allocated(device: DeviceUnion = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.current", 0)


def max_memory_allocated(device: DeviceUnion = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.peak", 0)


def memory_reserved(device: DeviceUnion = None) -> int:
    return memory_stats(device).get("reserved_bytes.all.current", 0)


def max_memory_reserved(device: DeviceUnion = None) -> int:
    return memory_stats(device).get("reserved_bytes.all.peak", 0)


def reset_accumulated_memory_stats(device: DeviceUnion = None) -> None:
    core.ada_core_reset_totals(_existing(device))


def reset_peak_memory_stats(device: DeviceUnion = None) -> None:
    core.ada_core_reset_peaks(_existing(device))


def memory_summary(device: DeviceUnion = None, abbreviated: bool = False) -> str:
    index = _existing(device)
    stats = memory_stats_as_nested_dict(index)
    columns = ("current", "peak", "allocated", "freed")
    lines = [
        f"Torch MUSA memory summary, device ID {index}; {stats['num_ooms']} OOMs",
        " " * 28 + "".join(f"{column:>14}" for column in columns),
    ]
    for measure in ("allocated_bytes", "requested_bytes", "reserved_bytes", "allocation"):
        for pool in ("all",) if abbreviated else ("all", "large_pool", "small_pool"):
            cells = "".join(f"{stats[measure][pool][column]:>14}" for column in columns)
            lines.append(f"{measure + '.' + pool:<28}{cells}")
    return "\n".join(lines) + "\n"
