"""What torch.accelerator offers on MUSA, beyond the names that torch gives it."""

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


def fallbacks(musa: Any) -> dict[str, Any]:
    """By name. torch_musa's own name comes before a renamed one."""
    renamed = {name: getattr(musa, own) for name, own in _RENAMES.items() if hasattr(musa, own)}
    return renamed | {name: getattr(musa, name) for name in dir(musa) if not name.startswith("_")}


def synchronize(musa: Any, device: Any = None) -> None:
    import torch

    if not isinstance(device, None | int | str | torch.device):
        raise TypeError(
            "synchronize() expected device to be torch.device, str, int, or None, "
            f"but got {type(device).__name__}"
        )
    musa.synchronize(device)
