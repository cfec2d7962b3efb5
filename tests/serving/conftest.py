"""These tests run as CUDA code does after `import torchada`, on the simulated card."""

import contextlib
import os

import pytest

from support import ROOT, load_simulator

load_simulator()


@pytest.fixture(autouse=True)
def extensions_folder(monkeypatch):
    """Each release has its own, or the runs for two would rebuild one another's."""
    folder = ROOT / "build/cache/extensions" / os.environ.get("TESTED_RELEASE", "")
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(folder))


@pytest.fixture
def capture():
    """Captures a function, and returns the graph and its result.

    torch.cuda.graph collects garbage first, which is too slow for thousands of graphs.
    """
    import torch

    stream = torch.musa.Stream()

    def record(function, pool=None, mode="global"):
        graph = torch.musa.MUSAGraph()
        with torch.musa.stream(stream):
            graph.capture_begin(pool, mode)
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
