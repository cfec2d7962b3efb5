"""What torch_musa adds to torch.nn.Module."""

import torch

from ._utils import DeviceUnion


def _musa(self: torch.nn.Module, device: DeviceUnion = None) -> torch.nn.Module:
    return self._apply(lambda tensor: tensor.musa(device))


def set_module_attributes() -> None:
    torch.nn.Module.musa = _musa
