"""These tests run as CUDA code does after `import torchada`, on the simulated card."""

import contextlib
import os
from unittest import mock

import pytest

from support import ROOT, load_simulator

# test_releases.py runs some of these files again, on each older release.
with mock.patch.dict(os.environ, TORCHADA_SIM_VERSION=os.environ.get("TESTED_RELEASE", "")):
    load_simulator()


@pytest.fixture(autouse=True)
def extensions_folder(monkeypatch):
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(ROOT / "build/cache/extensions"))


@pytest.fixture
def capture():
    """Captures a function, and returns the graph and its result.

    torch.cuda.graph collects garbage first, which is too slow for thousands of graphs.
    """
    import torch

    def record(function, pool=None):
        graph = torch.musa.MUSAGraph()
        with torch.musa.stream(torch.musa.Stream()):
            graph.capture_begin(pool)
            try:
                result = function()
            except BaseException:
                with contextlib.suppress(RuntimeError):
                    graph.capture_end()
                raise
            graph.capture_end()
        return graph, result

    return record


@pytest.fixture
def adapter_off():
    import torchada

    @contextlib.contextmanager
    def off():
        torchada.undo_patches()
        try:
            yield
        finally:
            torchada.apply_patches()

    return off
