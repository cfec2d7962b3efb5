"""Mixed precision on this host's GPU."""

import torch

from .._platform import load_musa

__all__ = ["GradScaler", "autocast"]

_DEVICE_TYPE = "musa" if load_musa() else "cuda"


def autocast(
    enabled: bool = True, dtype: "torch.dtype | None" = None, cache_enabled: bool = True
) -> torch.autocast:
    return torch.autocast(_DEVICE_TYPE, dtype or torch.float16, enabled, cache_enabled)


class GradScaler(torch.amp.GradScaler):
    """Takes the arguments of torch.amp.GradScaler that follow its device."""

    def __init__(self, *args: float, **kwargs: float) -> None:
        super().__init__(_DEVICE_TYPE, *args, **kwargs)
