"""torch.accelerator, which lacks more names the older torch is."""

import functools

import torch

import torch_musa

from .. import _accelerator
from .changes import Changes
from .registry import patch


@patch("torch.accelerator", "What it lacks comes from torch_musa, which also does synchronize().")
def accelerator(changes: Changes) -> None:
    for name, value in _accelerator.fallbacks(torch_musa).items():
        changes.add(torch.accelerator, name, value)
    # In place, because Dynamo knows the function by identity.
    synchronize = functools.partial(_accelerator.synchronize, torch_musa)
    changes.forward(torch.accelerator.synchronize, synchronize)
