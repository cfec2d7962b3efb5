"""Memory snapshots and the profiler."""

import gc
import json
import pickle

import pytest
import torch
from torch.profiler import ProfilerActivity, profile

from support import torch_is_before
from torch_musa._sim import commands

memory = torch.musa.memory


@pytest.fixture
def history():
    memory._record_memory_history(max_entries=6)
    yield
    memory._record_memory_history(None)


def make_tensor(size):
    return torch.nonzero(torch.ones(size, device="musa:1"))


def test_a_snapshot_has_each_block_and_where_it_was_made(history, tmp_path):
    x = make_tensor(1001)
    memory._dump_snapshot(tmp_path / "snapshot")
    snapshot = pickle.loads((tmp_path / "snapshot").read_bytes())
    segments = [segment for segment in snapshot["segments"] if segment["device"] == 1]
    (block,) = (b for s in segments for b in s["blocks"] if b["address"] == x.data_ptr())
    assert (block["state"], block["requested_size"]) == ("active_allocated", x.nbytes)
    assert block["frames"][0]["name"] == "make_tensor"
    assert sum(s["total_size"] for s in segments) == torch.musa.memory_reserved(1)
    assert sum(s["allocated_size"] for s in segments) == torch.musa.memory_allocated(1)


def test_the_history_keeps_the_last_actions(history):
    for size in (1, 2, 3, 1, 2, 3):
        torch.empty(size, dtype=torch.uint8, device="musa")
    actions = [(entry["action"], entry["size"]) for entry in memory._snapshot()["device_traces"][0]]
    assert actions == [
        (a, n) for n in (2, 3) for a in ("alloc", "free_requested", "free_completed")
    ]
    memory._record_memory_history(None)
    assert memory._snapshot()["device_traces"] == [[], []]


def test_a_block_is_reused_only_on_its_own_stream():
    address = torch.empty(12345, device="musa").data_ptr()
    with torch.musa.stream(torch.musa.Stream()):
        assert torch.empty(12345, device="musa").data_ptr() != address
    assert torch.empty(12345, device="musa").data_ptr() == address


@pytest.mark.skipif(torch_is_before("2.13"), reason="the rows need a later torch")
def test_the_profiler_has_device_rows_with_time_and_memory(tmp_path):
    x, graph = torch.ones(128, 128, device="musa"), torch.musa.MUSAGraph()
    with torch.musa.graph(graph):
        x.tanh_()
    gc.collect()  # as on a card, a graph that awaits its capture would stop the profiler
    activities = [ProfilerActivity.CPU, ProfilerActivity.MUSA]
    with profile(activities=activities, profile_memory=True) as run:
        y = x @ x
        y.cpu()
        graph.replay()
    rows = {row.key: row for row in run.key_averages()}
    for name in ("sim::mm", "sim::copy_", "sim::tanh_"):
        assert rows[name].device_type == torch.autograd.DeviceType.PrivateUse1
        assert rows[name].count == 1 and rows[name].self_device_time_total > 0
    assert rows["aten::mm"].self_device_time_total == rows["sim::mm"].self_device_time_total
    assert rows["aten::matmul"].device_memory_usage == y.nbytes
    assert {"Self MUSA", "MUSA Mem"} <= {
        title.strip() for title in run.key_averages().table().splitlines()[1].split("  ")
    }
    run.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    kinds = {event["name"]: event.get("cat") for event in events}
    assert (kinds["sim::mm"], kinds["sim::copy_"]) == ("kernel", "gpu_memcpy")


def test_a_replay_runs_as_many_commands_as_the_eager_call():
    x, graph = torch.ones(4, device="musa"), torch.musa.MUSAGraph()
    counts = [commands.count("operator")]
    x.exp().sum()
    counts.append(commands.count("operator"))
    with torch.musa.graph(graph):
        x.exp().sum()
    counts.append(commands.count("operator"))
    graph.replay()
    assert [count - counts[0] for count in (*counts, commands.count("operator"))] == [0, 2, 2, 4]
