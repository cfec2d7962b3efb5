"""torch.cuda.is_available() and device.type: the two ways in which code asks "is this CUDA?"."""

import os
import sys
import warnings
from typing import Any

import torch

import _torchada_boot as boot
import torch_musa

from .. import _C
from .changes import Changes
from .registry import patch


def caller_hears_cuda(depth: int) -> bool:
    """Whether the code that is `depth` calls above our caller is told "this is CUDA"."""
    return _C.hears_cuda(_C.calling_module(sys._getframe(depth + 1)))


def _never() -> bool:
    return False


def available_to(module_globals: dict[str, Any] | None) -> bool:
    """What is_available() answers to a module under `torchada run`."""
    if not _C.hears_cuda(module_globals):
        return False
    if not torch_musa.is_available():
        warnings.warn("torch.cuda.is_available() is False: MUSA sees no device", stacklevel=1)
    return torch_musa.is_available()


@patch("is_available", "False, as frameworks expect on MUSA; under `torchada run`, True for you.")
def availability(changes: Changes) -> None:
    # Its code is changed in place, because Dynamo knows the function by identity. torch's own code
    # cannot stay: it can answer from device_count(), or find an NVIDIA card that is out of reach.
    is_available = torch.cuda.is_available
    changes.set_code(is_available, _never.__code__)
    if boot.is_on("TORCHADA_RUN"):
        from .._audience import Audience

        audience = Audience(os.environ.get("TORCHADA_AS_CUDA", ""))
        _C.audience_install(audience.hears_cuda, torch.device("musa"))
        changes.on_undo(_C.audience_undo)

        def answer() -> bool:
            caller = _C.calling_module(sys._getframe(1).f_back)
            if caller and not _C.hears_cuda(caller):
                audience.note_refusal(caller)
            return available_to(caller)

        changes.forward(is_available, answer)
    if boot.is_on("TORCHADA_FORCE_CUDA_AVAILABLE"):
        changes.rebind(torch.cuda, "is_available", torch_musa.is_available)
