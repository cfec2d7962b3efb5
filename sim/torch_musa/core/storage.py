"""What torch_musa adds to torch.UntypedStorage."""

import torch
from torch import UntypedStorage

from ._utils import DeviceUnion, _get_musa_device_index


def _musa(
    self: UntypedStorage, device: DeviceUnion = None, non_blocking: bool = False
) -> UntypedStorage:
    target = torch.device("musa", _get_musa_device_index(device, optional=True))
    return self.to(device=target, non_blocking=non_blocking)


def set_storage_attributes() -> None:
    UntypedStorage.musa = _musa
    # The real package answers to is_cuda on storages, though not on tensors.
    UntypedStorage.is_cuda = UntypedStorage.is_musa = property(lambda s: s.device.type == "musa")
