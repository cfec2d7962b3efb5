from typing import Any, TypeAlias

import torch

DeviceUnion: TypeAlias = "torch.device | int | str | None"


def _get_musa_device_index(device: Any, optional: bool = False, allow_cpu: bool = False) -> int:
    """None and the bare string mean the current device; a bare torch.device only if `optional`."""
    if isinstance(device, torch.musa.device):
        return device.idx
    if isinstance(device, int):
        return device
    parsed = torch.device("musa" if device is None else device)
    if parsed.type == "cpu" and allow_cpu:
        return -1
    if parsed.type != "musa":
        raise ValueError(f"Expected a musa device, but got: {device}")
    if parsed.index is not None:
        return parsed.index
    if isinstance(device, torch.device) and not optional:
        raise ValueError(f"Expected a torch.device with a specified index, but got: {device}")
    return torch.musa.current_device()
