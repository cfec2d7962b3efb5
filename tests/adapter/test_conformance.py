"""The checks of `torchada doctor --selftest`. Each must pass with the adapter, and only with it."""

import pytest
import torch

import torchada
from torchada._selftest import CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_a_check_passes_with_the_adapter_and_fails_without(check):
    check()
    torchada.undo_patches()
    torch._dynamo.reset()
    try:
        with pytest.raises(
            Exception, match=r"(?i)cuda|nvidia|nccl|expected|uninitialized|dummy base class"
        ):
            check()
    finally:
        torchada.apply_patches()
