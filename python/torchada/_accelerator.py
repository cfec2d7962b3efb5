"""What torch.accelerator offers on MUSA, beyond the names that torch gives it."""

import contextlib
from typing import Any

# torch_musa's names for what some releases of torch.accelerator lack.
_RENAMES = {
    "set_device_index": "set_device",
    "set_device_idx": "set_device",
    "current_device_index": "current_device",
    "current_device_idx": "current_device",
    "device_index": "device",
    "get_memory_info": "mem_get_info",
}

# Below this release of torch_musa, torch's own memory functions refuse its allocator.
MEMORY_MENDED_IN = "2.11.0.post2"
_MEMORY_FUNCTIONS = (
    "empty_cache",
    "empty_host_cache",
    "get_memory_info",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_accumulated_memory_stats",
    "reset_peak_memory_stats",
)


def memory_overrides(accelerator: Any, musa: Any) -> dict[str, Any]:
    """torch_musa's twins of the memory functions that `accelerator` has."""
    twins = fallbacks(musa)
    return {n: twins[n] for n in _MEMORY_FUNCTIONS if n in twins and hasattr(accelerator, n)}


def fallbacks(musa: Any) -> dict[str, Any]:
    """By name. torch_musa's own name comes before a renamed one."""
    renamed = {name: getattr(musa, own) for name, own in _RENAMES.items() if hasattr(musa, own)}
    with contextlib.suppress(AttributeError):
        renamed["StreamContext"] = musa.core.stream.StreamContext
    return renamed | {name: getattr(musa, name) for name in dir(musa) if not name.startswith("_")}


def synchronize(musa: Any, device: Any = None) -> None:
    import torch

    if not isinstance(device, None | int | str | torch.device):
        raise TypeError(
            "synchronize() expected device to be torch.device, str, int, or None, "
            f"but got {type(device).__name__}"
        )
    musa.synchronize(device)
