"""Inductor and FlexAttention, which know cards by their vendor's name."""

import functools
import hashlib
import sys
from typing import Any

import torch

from .changes import Changes
from .registry import patch

_FLEX = "torch.nn.attention.flex_attention"


@patch(
    "Inductor cache key",
    "Inductor asks a card that is not NVIDIA's for a name that only AMD's have.",
    after="torch._inductor.codecache",
)
def cache_key(changes: Changes) -> None:
    cache = sys.modules["torch._inductor.codecache"].CacheBase
    original = cache.get_system

    @functools.cache
    def get_system() -> dict[str, Any]:
        try:
            return original()
        except AttributeError:
            system = {"device": {"name": torch.musa.get_device_name()}, "musa": torch.version.musa}
            return system | {"hash": hashlib.sha256(repr(system).encode()).hexdigest()}

    changes.set(cache, "get_system", staticmethod(get_system))


@patch(
    "Inductor autotuning",
    "Its child processes choose their card by the vendor's variable.",
    after="torch._inductor.autotune_process",
)
def autotuning(changes: Changes) -> None:
    module = sys.modules["torch._inductor.autotune_process"]
    changes.set(module, "CUDA_VISIBLE_DEVICES", "MUSA_VISIBLE_DEVICES")


@patch("FlexAttention", "MUSA is missing from its list of devices.", after=_FLEX)
def flex_attention(changes: Changes) -> None:
    module = sys.modules[_FLEX]
    original = getattr(module, "_validate_device", None)

    def _validate_device(query: Any, key: Any, value: Any) -> None:
        if original is not None and query.device.type != "musa":
            original(query, key, value)

    changes.set(module, "_validate_device", _validate_device)
