"""These tests see the simulated card with the adapter off."""

import pytest

from support import load_simulator

load_simulator()


@pytest.fixture(autouse=True)
def adapter_off():
    import torchada

    torchada.undo_patches()
    yield
    torchada.apply_patches()
