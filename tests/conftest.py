import os
import sys

import pytest

from support import ROOT

# The tests choose their own settings, and leave the user's cache alone.
for name in list(os.environ):
    if name.startswith(("TORCHADA_", "SGLANG_", "VLLM_", "TRITON_")) or "_VISIBLE_DEVICES" in name:
        del os.environ[name]
os.environ["TORCHADA_CACHE_DIR"] = str(ROOT / "build/cache")
os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(ROOT / "build/cache/inductor")
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def no_error_left_behind():
    """The runtime keeps its last error until someone reads it, as a later test's kernel would."""
    yield
    if runtime := sys.modules.get("torch_musa._sim.runtime"):
        runtime.musart.musaGetLastError()
