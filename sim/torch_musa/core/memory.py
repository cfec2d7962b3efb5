"""The caching allocator's statistics and controls."""

import contextlib
import ctypes
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

from .._sim import pools, settings
from .._sim.pools import core
from ..version import _since
from . import memory_history
from ._lazy_init import is_initialized, musart
from ._utils import DeviceUnion, _get_musa_device_index
from .device import _existing
from .memory_history import (  # noqa: F401
    _record_memory_history,
    _save_memory_usage,
    _save_segment_usage,
    _snapshot,
    memory_snapshot,
)

__all__ = [
    "MUSAPluggableAllocator",
    "MemPool",
    "empty_cache",
    "get_allocator_backend",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_snapshot",
    "memory_stats",
    "memory_stats_as_nested_dict",
    "memory_summary",
    "reset_accumulated_memory_stats",
    "reset_peak_memory_stats",
    "set_per_process_memory_fraction",
    "use_mem_pool",
]
if _since("2.9.1.post1"):
    __all__ += ["get_per_process_memory_fraction"]
else:
    __all__ += ["_dump_snapshot", "_record_memory_history", "_set_allocator_settings"]
# 2.11.0.post2 lacks it. That file is not public for 2.13, which is taken to have it again.
if _since("2.13.0") or not _since("2.11.0.post2"):
    _dump_snapshot = memory_history._dump_snapshot


def _set_allocator_settings(env: str) -> None:
    settings.apply(env)


def mem_get_info(device: DeviceUnion = None) -> tuple[int, int]:
    return musart().musaMemGetInfo(_get_musa_device_index(device, optional=True))


def set_per_process_memory_fraction(fraction: float, device: DeviceUnion = None) -> None:
    if not isinstance(fraction, float):
        raise TypeError(f"the fraction must be a float, not {fraction!r}")
    if not 0 <= fraction <= 1:
        raise ValueError(f"the fraction must be from 0 to 1, not {fraction}")
    core.ada_core_set_limit(_existing(device), int(fraction * mem_get_info(device)[1]))


def get_per_process_memory_fraction(device: DeviceUnion = None) -> float:
    return min(1.0, core.ada_core_get_limit(_existing(device)) / mem_get_info(device)[1])


def empty_cache() -> None:
    if is_initialized():
        core.ada_core_empty_cache()


def get_allocator_backend() -> str:
    return "native"


def memory_stats_as_nested_dict(device: DeviceUnion = None) -> dict[str, Any]:
    return pools.memory_stats(_existing(device)) if is_initialized() else {}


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


class MUSAPluggableAllocator:
    def __init__(self, path_to_so_file: str, alloc_fn_name: str, free_fn_name: str) -> None:
        library = ctypes.CDLL(path_to_so_file)
        functions = (getattr(library, name) for name in (alloc_fn_name, free_fn_name))
        self._allocator = pools._musa_MUSAAllocator(
            *(ctypes.cast(function, ctypes.c_void_p) for function in functions)
        )

    def allocator(self) -> pools._musa_MUSAAllocator:
        return self._allocator


class MemPool(pools._MemPool):
    def __init__(self, allocator: pools._musa_MUSAAllocator | None = None) -> None:
        super().__init__(allocator, True)

    if _since("2.9.1.post1"):

        def snapshot(self) -> list[dict[str, Any]]:
            return memory_snapshot(self.id)


if not _since("2.11.0.post2"):
    __all__ += ["MemPoolContext"]

    class MemPoolContext(pools._MemPoolContext):
        @staticmethod
        def active_pool() -> pools._MemPool | None:
            return pools._MemPoolContext.activate_pool()


@contextlib.contextmanager
def use_mem_pool(pool: MemPool, device: DeviceUnion = None) -> Iterator[None]:
    """Before 2.9.1.post1 this takes every thread's allocations, and not only the caller's."""
    index = _existing(device)
    context = pools._MemPoolContext(pool)
    (pools.begin_for_thread if _since("2.9.1.post1") else pools.begin)(index, pool.id)
    try:
        yield
    finally:
        pools.end(index, pool.id)
        del context
