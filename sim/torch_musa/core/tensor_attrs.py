"""What torch_musa adds to torch.Tensor."""

from typing import Any

import torch
from torch import Tensor

from ..version import _since
from ._utils import DeviceUnion

_torch_to = Tensor.to


def _numbered(device: Any) -> Any:
    return torch.device("musa", device) if isinstance(device, int) else device


def _to(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Older releases wrap `to` in Python too, which is enough to break lazy modules."""
    if args and isinstance(args[0], int):
        args = (_numbered(args[0]), *args[1:])
    if "device" in kwargs:
        kwargs["device"] = _numbered(kwargs["device"])
    return self.orig_to(*args, **kwargs)


def _musa(
    self: Tensor, device: DeviceUnion = None, non_blocking: bool = False, **kwargs: Any
) -> Tensor:
    target = torch.device("musa" if device is None else _numbered(device))
    if target.type != "musa":
        raise RuntimeError("Invalid device, must be musa device")
    return _torch_to(self, target, non_blocking=non_blocking, **kwargs)


def set_torch_attributes() -> None:
    Tensor.is_musa = property(lambda self: self.device.type == "musa")
    Tensor.musa = _musa
    if not _since("2.11.0.post2"):
        Tensor.orig_to = _torch_to
        Tensor.to = _to
