"""The loader of the bundled operators, on the example of an override in docs/extensions.md."""

import re
import shutil

import pytest

from support import ROOT, SIM, load_simulator, python, write

load_simulator()

import torch  # noqa: E402

import torchada  # noqa: E402
from torch_musa._sim import launches  # noqa: E402
from torchada import _cpp_ops  # noqa: E402

MODULE = """
    #include <Python.h>
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "torchada_cpp_ops"};
    PyMODINIT_FUNC PyInit_torchada_cpp_ops() { return PyModuleDef_Init(&module); }
"""
OPS = _cpp_ops.SOURCES / "ops.h"

# An override lasts as long as its process, so it gets one of its own.
USER = """
    import os, pathlib
    import torch, torchada
    from torchada import _cpp_ops

    _cpp_ops.SOURCES = pathlib.Path("csrc").absolute()
    assert not _cpp_ops.is_loaded() and _cpp_ops.get_module() is _cpp_ops.get_version() is None
    assert not os.path.exists("built")
    module = torchada.load_cpp_ops()
    assert module is torchada.load_cpp_ops() is _cpp_ops.get_module()
    print(torch.neg(torch.tensor([1.0, -2.0], device="cuda")).tolist())
"""


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """Starts the loader afresh, on a folder of sources that holds no operator."""
    folder = write(tmp_path / "csrc/module.cpp", MODULE).parent
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path / "built"))
    for name, value in {"SOURCES": folder, "_module": None, "_tried": False}.items():
        monkeypatch.setattr(_cpp_ops, name, value)
    return folder


def test_the_bundled_extension_is_of_this_release(monkeypatch):
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(ROOT / "build/cache/extensions"))
    assert torchada.load_cpp_ops().is_loaded() and _cpp_ops.get_version() == torchada.__version__


def test_an_override_is_found_built_logged_and_switched_off(sources, monkeypatch, capfd):
    manual = (ROOT / "docs/extensions.md").read_text()
    write(sources / "neg.cu", re.search(r"(?s)// csrc/neg\.cu.*?(?=```)", manual)[0])
    shutil.copy(OPS, sources)
    monkeypatch.setenv("MTGPU_TARGET", "mp_31;mp_32")
    monkeypatch.setenv("TORCHADA_CPP_OPS_VERBOSE", "1")
    monkeypatch.setenv("TORCHADA_DEBUG_CPP_OPS", "1")
    output = python(USER, env=SIM, cwd=sources.parent).stdout
    assert "--offload-arch=mp_31 --offload-arch=mp_32" in output
    assert output.endswith("[torchada] neg called\n[-1.0, 2.0]\n")

    monkeypatch.setenv("TORCHADA_DISABLE_OP_OVERRIDE_neg", "1")
    assert torchada.load_cpp_ops() and _cpp_ops.is_loaded()
    before = launches.count()
    assert torch.ones(1, device="cuda").neg().item() == -1 and launches.count() == before
    assert not re.search("compiling|neg called", capfd.readouterr().out)


def test_a_failed_build_warns_once_and_can_be_tried_again(sources):
    broken = write(sources / "broken.cpp", "#error broken\n")
    with pytest.warns(UserWarning, match=r"(?s)not available.*#error broken"):
        assert torchada.load_cpp_ops() is None
    broken.unlink()
    assert torchada.load_cpp_ops() is None
    assert torchada.load_cpp_ops(force_reload=True).__name__ == "torchada_cpp_ops"
