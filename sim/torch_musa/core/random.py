"""Seeds and states of the devices' default generators."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import torch
from torch import Tensor

from ._lazy_init import _lazy_call, _lazy_init
from ._utils import DeviceUnion, _get_musa_device_index
from .device import device_count

__all__ = [
    "fork_rng",
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]

_torch_fork_rng = torch.random.fork_rng


def _generator(device: DeviceUnion = None) -> torch.Generator:
    _lazy_init()
    return torch.musa.default_generators[_get_musa_device_index(device, optional=True)]


def get_rng_state(device: DeviceUnion = "musa") -> Tensor:
    return _generator(device).get_state()


def get_rng_state_all() -> list[Tensor]:
    return [get_rng_state(index) for index in range(device_count())]


def set_rng_state(new_state: Tensor, device: DeviceUnion = "musa") -> None:
    snapshot = new_state.clone()
    _lazy_call(lambda: _generator(device).set_state(snapshot))


def set_rng_state_all(new_states: Iterable[Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)


def manual_seed(seed: int) -> None:
    value = int(seed)
    _lazy_call(lambda: _generator().manual_seed(value))


def manual_seed_all(seed: int) -> None:
    value = int(seed)
    _lazy_call(lambda: [_generator(index).manual_seed(value) for index in range(device_count())])


def seed() -> None:
    _lazy_call(lambda: _generator().seed())


def seed_all() -> None:
    manual_seed_all(torch.Generator().seed())


def initial_seed() -> int:
    return _generator().initial_seed()


def fork_rng(
    devices: Iterable[DeviceUnion] | None = None,
    enabled: bool = True,
    _caller: str = "fork_rng",
    _devices_kw: str = "devices",
    device_type: str = "musa",
) -> AbstractContextManager[None]:
    return _torch_fork_rng(devices, enabled, _caller, _devices_kw, device_type)
