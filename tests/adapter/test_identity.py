"""Code that is told CUDA, as this file is, goes on to ask which CUDA."""

import sys

import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh

from support import adapter_restarted, torch_is_before

torchada = sys.modules["torchada"]  # a file that imports it is not told CUDA
PORT = """
import torch, torchada
def ask():
    return torch.cuda.get_device_capability(), torch.cuda.get_arch_list(), torch.version.cuda
def fill():
    try:
        torch.empty(1 << 45, device="cuda")
    except RuntimeError as error:
        return str(error)
"""


def identity():
    card = torch.cuda.get_device_properties(0)
    numbers = torch.cuda.get_device_capability(), (card.major, card.minor), card.warp_size
    return *numbers, torch.cuda.get_arch_list(), torch.version.cuda


def test_the_answers_agree_in_eager_and_compiled_code(under_run):
    expected = ((8, 9), (8, 9), 32, ["sm_80", "sm_89"], "12.1")
    torch._dynamo.reset()
    compiled = torch.compile(lambda x: (x + 1, identity()), backend="eager", fullgraph=True)
    assert identity() == compiled(torch.ones(1))[1] == expected
    with torch.compiler.set_stance("fail_on_recompile"):
        compiled(torch.ones(1))
    assert "code=sm_89" in torch.cuda.get_gencode_flags()
    assert torch.backends.cudnn.is_available() and torch.backends.cudnn.version() == 8902


def test_the_properties_are_the_cards_own_on_every_release(under_run):
    card = torch.cuda.get_device_properties("cuda:1")
    assert card.name == card.gcnArchName == torch.cuda.get_device_name(1)
    assert (card.shared_memory_per_block, card.pci_bus_id) == (192 << 10, 2)
    assert all(getattr(card, name) is not None for name in dir(card))
    assert "major=8, minor=9" in repr(card) and not hasattr(card, "colour")


def test_variables_override_the_table(monkeypatch):
    monkeypatch.setenv("TORCHADA_CUDA_VERSION", "11.8")
    monkeypatch.setenv("TORCHADA_CUDA_CAPABILITY", "7.5")
    with adapter_restarted(TORCHADA_RUN="1"):
        assert identity() == ((7, 5), (7, 5), 32, ["sm_75"], "11.8")
        monkeypatch.setenv("TORCHADA_CUDA_VERSION", "twelve")
        with pytest.raises(torchada.TorchadaError, match=r"a release such as 12\.1"):
            identity()


def test_other_code_gets_the_cards_own_numbers(place, under_run):
    assert place("project", "their_port", PORT).ask() == ((3, 1), ["22", "31"], None)
    assert torchada.cuda.get_device_capability() == (3, 1)


def test_out_of_memory_has_both_wordings_with_the_callers_first(place, under_run):
    with pytest.raises(torch.OutOfMemoryError, match=r"^CUDA out of memory\. MUSA out of memory"):
        torch.empty(1 << 45, device="cuda")
    text = place("project", "their_port", PORT).fill()
    assert text.startswith("MUSA out of memory. Tried") and "CUDA out of memory." in text


@pytest.mark.filterwarnings("ignore:TypedStorage")
def test_a_storage_agrees_with_its_tensor(under_run):
    x = torch.ones(1, device="cuda")
    assert x.untyped_storage().is_cuda and x.storage().is_cuda and not x.cpu().storage().is_cuda
    assert x.storage().type() == "torch.cuda.FloatStorage"
    assert x.cpu().untyped_storage().cuda().device.type == "cuda"


def test_the_names_in_torch_distributed_agree(under_run):
    dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
    try:
        mesh, x = init_device_mesh("cuda", (1,)), torch.ones(2, device="cuda")
        assert dist.get_backend() == dist.get_default_backend_for_device("cuda") == "nccl"
        assert dist.is_nccl_available() and dist.is_backend_available("nccl")
        assert dist.get_backend_config() == "cuda:nccl"
        assert mesh.device_type == torch.accelerator.current_accelerator().type == "cuda"
        from torch.distributed.tensor import DTensor

        def step(x):
            return DTensor.from_local(x, mesh).to_local() + 1, get_backend()

        # An older Dynamo cannot trace it, on any device.
        get_backend = dist.get_backend
        if torch_is_before("2.13"):
            get_backend = torch.compiler.assume_constant_result(lambda: str(dist.get_backend()))

        torch._dynamo.reset()
        result, backend = torch.compile(step, backend="eager", fullgraph=True)(x)
        assert (result.tolist(), backend) == ([2, 2], "nccl")
    finally:
        dist.destroy_process_group()


def test_what_this_file_is_told_can_be_handed_back_to_torch(under_run):
    x = torch.ones(2, 2, device="cuda:1")
    with torch.autocast(x.device.type):
        assert (x @ x).dtype == torch.half
    assert torch.zeros(1, device=str(x.device)).device == x.device
    assert eval(f"torch.{x.device!r}") == x.device
