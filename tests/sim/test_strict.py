"""The strict checks, from torch. test_other_settings.py runs this file with them on."""

import contextlib
import signal

import pytest
import torch

from support import SIM, python
from torch_musa._sim.runtime import musart


@contextlib.contextmanager
def race(text):
    try:
        with pytest.raises(RuntimeError, match=rf"{text}.*\[sim-race\]"):
            yield
    finally:
        musart.musaDeviceReset()


@pytest.fixture
def x():
    tensor = torch.zeros(4, 6, device="musa")
    torch.musa.synchronize()
    return tensor


@pytest.fixture
def side():
    return torch.musa.Stream()


def test_a_forgotten_wait_names_both_operators(x, side):
    with torch.musa.stream(side):
        x.add_(1)
    with race(r"aten::sum on the default stream .* reads what operator aten::add_ on stream \d"):
        x.sum()


@pytest.mark.parametrize(
    "wait",
    [
        lambda side: torch.musa.current_stream().wait_stream(side),
        lambda side: side.record_event().synchronize(),
        lambda side: side.query(),
        lambda side: torch.musa.synchronize(),
    ],
)
def test_any_wait_orders_them(x, side, wait):
    with torch.musa.stream(side):
        x.add_(1)
    wait(side)
    assert x.sum().item() == 24


def test_streams_may_read_together_and_write_apart(x, side):
    rows = torch.tensor([[0], [1]], device="musa")
    with torch.musa.stream(side):
        x[2:, ::2].add_(x[2:, 5:])
        x.index_fill_(0, rows[0], 1)
    x[2:, 1:4:2].add_(x[2:, 5:])
    x.index_fill_(0, rows[1], 1)
    with race("byte 56 of 96"):
        x[2, 1:3].zero_()


@pytest.mark.parametrize("recorded", [False, True])
def test_a_tensor_that_is_freed_while_another_stream_reads_it_needs_record_stream(side, recorded):
    x = torch.ones(4321, device="musa")
    side.wait_stream(torch.musa.current_stream())
    with torch.musa.stream(side):
        x.sum()
    if recorded:
        x.record_stream(side)
    address = x.data_ptr()
    del x
    with contextlib.nullcontext() if recorded else race("writes what operator aten::sum"):
        assert torch.zeros(4321, device="musa").data_ptr() == address


def test_compiled_kernels_and_replays_are_checked(x, side):
    double, graph = torch.compile(lambda x: x * 2), torch.musa.MUSAGraph()
    with torch.musa.stream(side):
        y = double(x)
    with race("reads what compiled kernel cpp_fused_mul"):
        y.sum()
    with torch.musa.graph(graph):
        double(x)
    with torch.musa.stream(side):
        x.add_(1)
    with race("compiled kernel cpp_fused_mul.* reads what operator aten::add_"):
        graph.replay()


def test_copies_between_cards_and_growing_storages_are_in_order(x, side):
    with torch.musa.stream(side):
        y = x.add_(1).to("musa:1")
    assert y.resize_(5, 6)[:4].sum().item() == 24


def test_the_host_may_use_pinned_memory_that_no_stream_is_writing(x):
    pinned = torch.ones(4, 1024).pin_memory()
    pinned[0].copy_(x.new_full((1024,), 2), non_blocking=True)
    y = pinned[1].to("musa", non_blocking=True)
    assert pinned[1].sum() == 1024
    pinned[2].zero_()
    assert y.sum().item() == 1024
    assert pinned.sum() == 4 * 1024


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            "ctypes.string_at(x.data_ptr(), 4)",
            "the host touches byte 0 of 12 bytes of device memory",
        ),
        ("x.to('cpu', non_blocking=True).tolist()", "the host touches what copy aten::copy_"),
    ],
)
def test_a_stray_access_by_the_host_ends_the_process(fault, message):
    code = f"import ctypes, torch; x = torch.ones(3, device='musa'); {fault}"
    result = python(code, env=SIM, check=False)
    assert result.returncode == -signal.SIGSEGV
    assert message in result.stderr
