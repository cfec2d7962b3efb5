"""The conftest.py for the vendor's tests: private handles through which they reach behaviour.

Many tests check what a user can see, but start from a private name that we have no use for. Each
name here stands for our own counterpart, so that those tests run.
"""

import sys
import types
from collections import UserDict

import pytest
import torch

import torchada
from _torchada import host
from torchada import _patch
from torchada.porting import port
from torchada.utils.cpp_extension import BuildExtension

_FORCE = "TORCHADA_FORCE_CUDA_AVAILABLE"


class _Rules(UserDict[str, str]):
    """The vendor's table maps pieces of text. Ours answers for one by porting it."""

    def __missing__(self, text: str) -> str:
        if (ported := port(text).text) == text:
            raise KeyError(text)
        return ported

    def __contains__(self, text: object) -> bool:
        return text in self.data or port(str(text)).text != text


@pytest.fixture
def has_gpu() -> bool:
    return torchada.cuda.is_available()


_mapping = sys.modules["torchada._mapping"] = types.ModuleType("torchada._mapping")
vars(_mapping)["_MAPPING_RULE"] = _Rules(vars(BuildExtension)["get_mapping_rule"](None))
vars(torchada)["_mapping"] = _mapping
vars(_patch).update(
    _FORCE_CUDA_AVAILABLE_ENV=_FORCE,
    _force_cuda_available_enabled=lambda: host.is_on(_FORCE),
    _original_torch_device=torch.device,
)
