import gc
import os
import subprocess
import sys
from collections import Counter

import pytest

from support import FETCHED, ROOT, TORCHADA

# The tests choose their own settings, and leave the user's cache alone.
for name in list(os.environ):
    if name.startswith(("TORCHADA_", "SGLANG_", "VLLM_", "TRITON_")) or "_VISIBLE_DEVICES" in name:
        del os.environ[name]
os.environ["TORCHADA_CACHE_DIR"] = str(ROOT / "build/cache")
os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(ROOT / "build/cache/inductor")
os.environ["TRITON_CACHE_DIR"] = str(ROOT / "build/cache/triton")
os.environ["OMP_NUM_THREADS"] = "1"
# This saves Inductor from compiling a probe for each instruction set.
os.environ["TORCHINDUCTOR_VEC_ISA_OK"] = "1"
# No test reaches the network.
os.environ["PIP_NO_INDEX"] = os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["PIP_FIND_LINKS"] = (FETCHED / "wheels").as_uri()

# The simulator has one setting in a process, so sim/test_other_settings.py runs some files again.
if os.environ.get("TESTED_STRICT"):
    os.environ["TORCHADA_SIM_STRICT"] = "1"
else:
    collect_ignore = ["sim/test_strict.py"]
if os.environ.get("TESTED_RELEASE") != "2.7.1":
    collect_ignore_glob = ["sim/test_names.py"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Workers take whole files. So that they end together, the longest files come first."""
    if hasattr(config, "workerinput"):
        few_but_long = "test_other_settings.py", "test_installing.py"
        counts = Counter(item.path for item in items)
        items.sort(key=lambda item: (item.path.name not in few_but_long, -counts[item.path]))


def pytest_collection_finish():
    """Each capture of a graph collects garbage, and would go through all of torch's objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def no_error_left_behind():
    """The runtime keeps its last error, and a fault of the card, for a later test to meet."""
    yield
    if runtime := sys.modules.get("torch_musa._sim.runtime"):
        runtime.musart.musaDeviceReset()


@pytest.fixture
def cli(tmp_path):
    """Runs the command in an empty folder, on bytes, and holds it to an exit status."""

    def run(*arguments, status=0, env=None, **options):
        result = subprocess.run(
            [TORCHADA, *arguments],
            cwd=tmp_path,
            env=os.environ | {"MUSA_HOME": "", "LC_ALL": "C"} | (env or {}),
            timeout=60,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def files(tmp_path):
    """Writes files, given as {path: text or bytes}, into that folder."""

    def write(contents):
        for name, text in contents.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    return write
