"""Mixed precision, checkpoints and data loading."""

import io

import pytest
import torch
from torch.utils.data import DataLoader

from torchada import cuda as torchada_cuda
from torchada._selftest import as_saved_on_nvidia

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
BF16 = torch.bfloat16


@pytest.mark.parametrize(
    "autocast",
    [
        lambda: torch.autocast("cuda", BF16),
        lambda: torch.amp.autocast(device_type="cuda", dtype=BF16),
        lambda: torch.amp.autocast_mode.autocast("cuda:0", dtype=BF16),
        lambda: torch.cuda.amp.autocast(dtype=BF16),
        lambda: torch.cuda.amp.autocast_mode.autocast(True, BF16),
        lambda: torchada_cuda.amp.autocast(dtype=BF16),
    ],
)
def test_every_spelling_of_autocast(autocast):
    x = torch.ones(2, 2, device="cuda")
    with autocast():
        assert (x @ x).dtype == torch.get_autocast_gpu_dtype() == BF16
        assert torch.get_autocast_dtype("cuda") == BF16
        assert torch.is_autocast_enabled()
        assert torch.is_autocast_enabled("cuda")
        with torch.autocast("cuda", enabled=False):
            assert (x @ x).dtype == torch.float32
    assert autocast()(torch.mm)(x, x).dtype == BF16
    assert not torch.is_autocast_enabled()


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.amp.GradScaler(init_scale=8),
        lambda: torch.amp.GradScaler("cuda", 8),
        lambda: torch.GradScaler(device="cuda", init_scale=8),
        lambda: torch.cuda.amp.GradScaler(8),
        lambda: torchada_cuda.amp.GradScaler(8),
    ],
)
def test_every_spelling_of_grad_scaler(make):
    weight, scaler = torch.ones(1, device="cuda", requires_grad=True), make()
    optimizer = torch.optim.SGD([weight], lr=1)
    scaler.scale(weight.sum()).backward()
    assert weight.grad.item() == 8
    scaler.step(optimizer)
    scaler.update()
    assert weight.item() == 0


@pytest.mark.parametrize(
    "decorate",
    [
        lambda f: torch.amp.custom_fwd(f, device_type="cuda", cast_inputs=torch.float32),
        lambda f: torch.cuda.amp.custom_fwd(f, cast_inputs=torch.float32),
    ],
)
def test_custom_fwd_casts_its_inputs(decorate):
    class Square(torch.autograd.Function):
        forward = staticmethod(decorate(lambda context, x: x @ x))

    with torch.autocast("cuda"):
        assert Square.apply(torch.ones(2, 2, device="cuda").half()).dtype == torch.float32


def saved(device, **options):
    if device == "nvidia":
        return as_saved_on_nvidia(torch.arange(3))
    file = io.BytesIO()
    torch.save(torch.arange(3, device=device), file, **options)
    file.seek(0)
    return file


@pytest.mark.parametrize("origin", ["nvidia", "cuda:0"])
@pytest.mark.parametrize(
    ("map_location", "expected"),
    [
        (None, "musa:0"),
        ("cpu", "cpu"),
        ("cuda", "musa:0"),
        ("cuda:1", "musa:1"),
        (torch.device("cuda:1"), "musa:1"),
        ({"cuda:0": "cuda:1"}, "musa:1"),
        ({"cuda:0": "cpu"}, "cpu"),
        ({"musa:0": "cpu"}, "cpu"),
        ({"cuda:1": "cpu"}, "musa:0"),
        (lambda storage, location: storage, "cpu"),
        (lambda storage, location: storage.cuda(1), "musa:1"),
        (lambda storage, location: None, "musa:0"),
    ],
)
def test_every_form_of_map_location(origin, map_location, expected):
    loaded = torch.load(saved(origin), map_location=map_location)
    assert (str(loaded.device), loaded.tolist()) == (expected, [0, 1, 2])


def test_old_and_mapped_files_load_on_the_card(tmp_path):
    legacy = saved("cpu", _use_new_zipfile_serialization=False)
    assert torch.load(legacy, map_location={"cpu": "cuda:1"}).device.index == 1
    path = tmp_path / "weights.pt"
    path.write_bytes(saved("nvidia").getvalue())
    assert torch.load(path, mmap=True).is_cuda


def test_loading_onto_a_card_that_is_not_there_says_so():
    with pytest.raises(RuntimeError, match="device 5"):
        torch.load(saved("cpu"), map_location="cuda:5")


@pytest.mark.parametrize("workers", [0, 1])
def test_a_data_loader_pins_its_batches(workers):
    batch = next(iter(DataLoader(torch.arange(4), 2, num_workers=workers, pin_memory=True)))
    assert batch.is_pinned()
    assert not batch.clone().is_pinned()
    assert batch.cuda(non_blocking=True).tolist() == [0, 1]


def test_fork_rng_restores_the_cards_state():
    state = torch.cuda.get_rng_state()
    with torch.random.fork_rng([0], device_type="cuda"):
        torch.rand(1, device="cuda")
    assert torch.equal(torch.cuda.get_rng_state(), state)
