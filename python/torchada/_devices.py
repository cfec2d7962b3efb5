"""Device names, for the places where Python compares them and the redirect cannot help."""

from typing import Any

from ._platform import load_musa


def rename_device(name: Any, old: str, new: str) -> Any:
    """Changes the type in a device string. Any other value passes through."""
    if isinstance(name, str) and (name == old or name.startswith(f"{old}:")):
        return new + name[len(old) :]
    return name


def translate_device(device: Any) -> Any:
    """The MUSA form of a CUDA device or device string. Off MUSA, the argument."""
    return rename_device(device, "cuda", "musa") if load_musa() else device
