"""Checkpoints travel. This file is told CUDA; what it saves is opened on plain torch."""

import argparse
import io
import pickle
import zipfile

import pytest
import torch

from support import adapter_restarted, python

PORT = "import torch, torch_musa\ndef save(value, file):\n    torch.save(value, file)"


def records(file):
    with zipfile.ZipFile(file) as archive:
        wanted = [name for name in archive.namelist() if name.endswith((".pkl", ".py"))]
        return b"".join(map(archive.read, wanted))


def state():
    return {
        "w": torch.ones(2, device="cuda:1"),
        "args": argparse.Namespace(at=torch.device("cuda")),
    }


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.home, self.genus = (
            torch.nn.Linear(2, 2),
            torch.device("cuda"),
            "MUSA".lower(),
        )

    def forward(self, x):
        return self.layer(x)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_what_cuda_code_saves_opens_on_plain_torch(tmp_path, under_run):
    torch.save(state(), tmp_path / "zipped.pt")
    torch.save(state(), tmp_path / "legacy.pt", _use_new_zipfile_serialization=False)
    (tmp_path / "device.pkl").write_bytes(pickle.dumps(torch.device("cuda:1")))
    net = Net().cuda()
    torch.jit.save(torch.jit.script(net), tmp_path / "脚本.pt", {"note": "kept"})
    x = torch.ones(2, device="cuda")
    assert b"usa:" not in records(tmp_path / "脚本.pt")
    traced = io.BytesIO()
    torch.jit.save(torch.jit.trace(lambda x: x + torch.ones(2, device=x.device), x), traced)
    assert b'torch.device("cuda:0")' in records(traced) and b"usa" not in records(traced)
    traced.seek(0)
    assert torch.jit.load(traced)(x).tolist() == [2, 2]
    code = """
        import pickle, torch
        for name in ("zipped.pt", "legacy.pt"):
            places = []
            saved = torch.load(name, lambda s, at: places.append(at) or s, weights_only=False)
            print(*places, saved["args"].at, saved["w"].tolist())
        extra = {"note": ""}
        net = torch.jit.load("脚本.pt", "cpu", extra)
        print(pickle.load(open("device.pkl", "rb")), net.home, net.genus, extra["note"])
        print(net(torch.ones(2)).tolist())
    """
    assert python(code, cwd=tmp_path).stdout.splitlines() == [
        *["cuda:1 cuda [1.0, 1.0]"] * 2,
        "cuda:1 cuda musa b'kept'",
        str(net(x).tolist()),
    ]
    assert torch.jit.load(tmp_path / "脚本.pt").layer.weight.is_cuda


def test_other_code_saves_the_cards_own_name_and_either_file_opens_here(place, tmp_path):
    torch.save(state(), tmp_path / "imported.pt")
    with adapter_restarted(TORCHADA_RUN="1"):
        place("project", "their_port", PORT).save(state(), tmp_path / "port.pt")
        torch.save(state(), tmp_path / "mine.pt")
        for name, is_portable in (("imported.pt", False), ("port.pt", False), ("mine.pt", True)):
            assert (b"cuda:1" in records(tmp_path / name)) is is_portable
            places = []
            saved = torch.load(
                tmp_path / name, lambda _, at, seen=places: seen.append(at), weights_only=False
            )
            assert places == ["cuda:1"] and saved["args"].at == torch.device("cuda")
            assert saved["w"].device == torch.device("cuda:1") and saved["w"].tolist() == [1, 1]
    assert torch.load(tmp_path / "mine.pt", weights_only=False)["w"].is_cuda
