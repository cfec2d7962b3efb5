"""Choosing and describing devices."""

from ctypes import byref, c_int
from typing import Any

from .. import _MUSAC
from .._sim.runtime import check, musart, result_of
from ._lazy_init import _lazy_init
from ._utils import DeviceUnion, _get_musa_device_index

_exchange_device = _MUSAC._musa_exchangeDevice
_maybe_exchange_device = _MUSAC._musa_maybeExchangeDevice


class _DeviceGuard:
    def __init__(self, index: int) -> None:
        self.idx = index
        self.prev_idx = -1

    def __enter__(self) -> None:
        self.prev_idx = _exchange_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        _maybe_exchange_device(self.prev_idx)


class Device(_DeviceGuard):
    def __init__(self, device: Any) -> None:
        super().__init__(_get_musa_device_index(device, optional=True))


class DeviceOf(Device):
    def __init__(self, obj: Any) -> None:
        super().__init__(obj.device if obj.is_musa else -1)


def device_count() -> int:
    return _MUSAC._musa_getDeviceCount()


def is_available() -> bool:
    return _MUSAC._musa_getDeviceCount() > 0


def current_device() -> int:
    _lazy_init()
    return _MUSAC._musa_getDevice()


def set_device(device: DeviceUnion) -> None:
    _exchange_device(_get_musa_device_index(device))


def synchronize(device: DeviceUnion = None) -> None:
    with Device(device):
        check(musart.musaDeviceSynchronize())


def _existing(device: DeviceUnion) -> int:
    _lazy_init()
    index = _get_musa_device_index(device, optional=True)
    if not 0 <= index < device_count():
        raise AssertionError("Invalid device id")
    return index


def get_device_properties(device: DeviceUnion) -> _MUSAC._MusaDeviceProperties:
    properties = _MUSAC._MusaDeviceProperties()
    check(musart.musaGetDeviceProperties(byref(properties), _existing(device)))
    return properties


def get_device_name(device: DeviceUnion = None) -> str:
    return get_device_properties(device).name


def get_device_capability(device: DeviceUnion = None) -> tuple[int, int]:
    properties = get_device_properties(device)
    return properties.major, properties.minor


def can_device_access_peer(device: DeviceUnion, peer_device: DeviceUnion) -> bool:
    pair = _existing(device), _existing(peer_device)
    return bool(result_of(musart.musaDeviceCanAccessPeer, c_int, *pair))


def get_arch_list() -> list[str]:
    return ["{}{}".format(*get_device_capability(0))] if is_available() else []


def is_bf16_supported(including_emulation: bool = True) -> bool:
    return is_available() and get_device_capability() >= (2, 2)


def is_tf32_supported() -> bool:
    return is_bf16_supported(including_emulation=False)
