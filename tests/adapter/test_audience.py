"""Who hears "this is CUDA" under `torchada run`."""

import importlib
import json
import runpy
import sys

import pytest
import torch

from support import adapter_restarted, write
from torchada import _audience

ASKS = """
import torch
def ask(x):
    return torch.cuda.is_available(), x.device.type, x.type(), x.is_cuda
"""
CUDA = (True, "cuda", "torch.cuda.FloatTensor", True)
TRUTH = (False, "musa", "torch.musa.FloatTensor", True)


@pytest.fixture
def place(tmp_path, monkeypatch):
    """Writes a module in a folder that is on sys.path, and imports it."""
    before = set(sys.modules)

    def load(folder, name, source=ASKS):
        write(tmp_path / folder / f"{name.replace('.', '/')}.py", source)
        monkeypatch.syspath_prepend(tmp_path / folder)
        _audience._editables.cache_clear()
        return importlib.import_module(name)

    yield load
    for name in set(sys.modules) - before:
        if name.startswith("their"):
            del sys.modules[name]


def distribution(folder, name, files=(), editable=None):
    info = folder / f"{name.replace('-', '_')}-1.0.dist-info"
    write(info / "METADATA", f"Name: {name}\nVersion: 1.0\n")
    write(info / "RECORD", "".join(f"{file},,\n" for file in files))
    if editable:
        origin = {"url": editable.as_uri(), "dir_info": {"editable": True}}
        write(info / "direct_url.json", json.dumps(origin))


def answers(ask, as_cuda=""):
    """What a function hears. Compiled, it has to hear the same."""
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA=as_cuda):
        x = torch.ones(1, device="cuda")
        torch._dynamo.reset()
        compiled = torch.compile(lambda x: (x + 1, ask(x)), backend="eager", fullgraph=True)
        assert compiled(x)[1] == ask(x)
        assert torch._utils._get_available_device_type() == "musa"
        return ask(x)


def test_your_own_code_hears_cuda_unless_you_say_none(place):
    module = place("project", "their_script", ASKS + "# not written for musa\n")
    assert answers(module.ask) == CUDA
    assert type(answers(module.ask)[1]) is str
    assert answers(module.ask, "none") == TRUTH


def test_code_that_names_musa_hears_the_truth(place):
    module = place("project", "their_port", ASKS + "ON_MUSA = hasattr(torch, 'musa')\n")
    assert answers(module.ask) == answers(module.ask, "their_port") == TRUTH


@pytest.mark.parametrize("folder", ["lib/site-packages", "installed with --target"])
def test_an_installed_package_hears_the_truth_unless_it_is_named(place, tmp_path, folder):
    distribution(tmp_path / folder, "Their-Library", ["theirs/core.py"])
    module = place(folder, "theirs.core")
    assert answers(module.ask) == TRUTH
    assert answers(module.ask, "other,theirs") == answers(module.ask, "their_library") == CUDA


def test_an_editable_package_is_told_once_about_the_flag(place, tmp_path, monkeypatch, capsys):
    distribution(tmp_path / "site-packages", "their-project", editable=tmp_path / "a checkout")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    first, second = place("a checkout", "theirs.one"), place("a checkout", "theirs.two")
    script = runpy.run_path(str(write(tmp_path / "a checkout/train.py", ASKS + "keep = globals()")))
    with adapter_restarted(TORCHADA_RUN="1"):
        x = torch.ones(1, device="cuda")
        assert first.ask(x) == first.ask(x) == second.ask(x) == TRUTH
        assert script["ask"](x) == CUDA
    assert capsys.readouterr().err.count("--as-cuda their-project") == 1
    assert answers(first.ask, "their-project") == CUDA


def test_torch_and_the_standard_library_cannot_be_named():
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="torch,timeit"):
        assert torch._utils._get_available_device_type() == "musa"
        namespace = vars(importlib.import_module("timeit"))
        assert eval("device.type", namespace, {"device": torch.device("cuda")}) == "musa"


def test_executed_text_hears_what_its_caller_does(place):
    source = "import torch\ndef ask():\n    return eval('t.cuda.is_available()', {'t': torch})"
    mine, installed = place("project", "their_a", source), place("site-packages", "their_b", source)
    with adapter_restarted(TORCHADA_RUN="1"):
        assert (mine.ask(), installed.ask()) == (True, False)


def test_what_your_code_hears_can_be_handed_back_to_torch(place):
    source = """
        import io, torch, torch.distributed as dist
        def work():
            x = torch.ones(2, 2, device="cuda")
            with torch.autocast(x.device.type):
                assert (x @ x).dtype == torch.half
            file, locations = io.BytesIO(), []
            torch.save({"x": x, "type": x.device.type}, file)
            file.seek(0)
            loaded = torch.load(file, map_location=lambda _, where: locations.append(where))
            dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
            backend = dist.get_backend()
            dist.destroy_process_group()
            return loaded["type"], loaded["x"].is_cuda, locations, backend, dist.is_nccl_available()
    """
    module = place("project", "their_job", source)
    with adapter_restarted(TORCHADA_RUN="1"):
        assert module.work() == ("cuda", True, ["cuda:0"], "nccl", True)
