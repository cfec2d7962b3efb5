"""Seeds and generator states of this host's GPUs."""

from typing import Any

from torch import Tensor

from .._devices import translate_device
from . import _backend

__all__ = [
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

get_rng_state_all = _backend.get_rng_state_all
set_rng_state_all = _backend.set_rng_state_all
manual_seed = _backend.manual_seed
manual_seed_all = _backend.manual_seed_all
seed = _backend.seed
seed_all = _backend.seed_all
initial_seed = _backend.initial_seed


def get_rng_state(device: Any = "cuda") -> Tensor:
    return _backend.get_rng_state(translate_device(device))


def set_rng_state(new_state: Tensor, device: Any = "cuda") -> None:
    _backend.set_rng_state(new_state, translate_device(device))
