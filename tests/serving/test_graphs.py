"""Capture and replay, through CUDA's names."""

import copy

import pytest
import torch
from torch import nn

from support import adapter_restarted


def test_capture_runs_nothing_and_each_replay_reads_the_inputs_of_the_moment():
    x = torch.ones(3, device="cuda")
    graph = torch.cuda.CUDAGraph()
    context = torch.cuda.graph(cuda_graph=graph)
    with context:
        assert torch.cuda.is_current_stream_capturing()
        y = x.add_(1) * 10
    assert context.cuda_graph is graph and not torch.cuda.is_current_stream_capturing()
    assert x.tolist() == [1, 1, 1]
    graph.replay()
    assert y.tolist() == [20, 20, 20]
    x.copy_(torch.tensor([4.0, 5, 6]))
    graph.replay()
    assert y.tolist() == [50, 60, 70]


def test_the_keyword_is_the_adapters_doing(adapter_off):
    with adapter_off(), pytest.raises(TypeError, match="cuda_graph"):
        torch.musa.graph(cuda_graph=torch.musa.MUSAGraph())
    graph = torch.cuda.CUDAGraph()
    assert torch.cuda.graph(musa_graph=graph).cuda_graph is graph
    with pytest.raises(TypeError, match="more than one"):
        torch.cuda.graph(graph, cuda_graph=graph)
    with pytest.raises(TypeError):
        torch.cuda.graph()


def test_a_whole_training_step_replays_as_it_runs_eagerly(capture):
    torch.manual_seed(0)
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Dropout(), nn.Flatten()
    eager = nn.Sequential(*layers, nn.Linear(8, 3)).cuda()
    graphed = copy.deepcopy(eager)
    x, labels = torch.randn(5, 1, 6, 6, device="cuda"), torch.randint(3, (5,), device="cuda")

    def step(model):
        model.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        torch.optim.SGD(model.parameters(), lr=0.1).step()

    graph, _ = capture(lambda: step(graphed))
    for run in (lambda: step(eager), graph.replay):
        torch.manual_seed(1)
        for _ in range(3):
            run()
    torch.testing.assert_close(graphed.state_dict(), eager.state_dict(), rtol=0, atol=0)
    assert graphed[1].num_batches_tracked == 3


def test_graphed_callables_give_the_eager_gradients():
    eager = nn.Linear(3, 2).cuda()
    x = torch.randn(4, 3, device="cuda")
    graphed = torch.cuda.make_graphed_callables(copy.deepcopy(eager), (torch.zeros_like(x),))
    for model in (eager, graphed) * 2:
        model(x).square().sum().backward()
    torch.testing.assert_close(graphed.weight.grad, eager.weight.grad)


@pytest.mark.parametrize(
    "waits",
    [
        lambda x: x.sum().item(),
        lambda x: x.cpu(),
        lambda x: x[x > 0],
        lambda x: x.unique(),
        lambda x: torch.tensor([1.0], device="cuda"),
        lambda x: torch.cuda.synchronize(),
        lambda x: torch.cuda.current_stream().synchronize(),
        lambda x: torch.cuda.current_stream().query(),
        lambda x: torch.cuda.current_stream().record_event().synchronize(),
        lambda x: torch.cuda.current_stream().record_event().query(),
        lambda x: torch.cuda.default_stream().wait_stream(torch.cuda.current_stream()),
    ],
)
def test_what_needs_the_host_is_refused_in_a_capture(capture, waits):
    x = torch.ones(3, device="cuda")
    with pytest.raises(RuntimeError, match="not permitted when stream is capturing"):
        capture(lambda: waits(x))


def test_a_stream_that_waits_for_a_capture_is_part_of_it_until_it_ends(capture):
    x, side = torch.ones(2, device="cuda"), torch.cuda.Stream()

    def fork_and_join():
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            assert torch.cuda.is_current_stream_capturing()
            doubled = x.add_(1) * 2
        torch.cuda.current_stream().wait_stream(side)
        return doubled + 1

    graph, result = capture(fork_and_join)
    assert x.tolist() == [1, 1]
    with torch.cuda.stream(side):
        x.fill_(4)
    side.synchronize()
    graph.replay()
    assert result.tolist() == [11, 11]


def test_a_stream_that_has_not_joined_a_capture_runs_and_can_be_waited_for(capture):
    x, other = torch.ones(2, device="cuda"), torch.cuda.Stream()

    torch.cuda.synchronize()

    def work_on_both():
        with torch.cuda.stream(other):
            x.add_(1)
        other.synchronize()
        return x * 10

    graph, result = capture(work_on_both, mode="relaxed")
    graph.replay()
    assert (x.tolist(), result.tolist()) == ([2, 2], [20, 20])


def test_inputs_need_not_be_valid_until_the_replay(capture):
    table = torch.arange(4.0, device="cuda")
    index, divisor = torch.tensor([9], device="cuda"), torch.tensor([0], device="cuda")
    graph, result = capture(lambda: table[index // divisor])
    index.fill_(6), divisor.fill_(2)
    graph.replay()
    assert result.item() == 3
    index.fill_(99)
    with pytest.raises(RuntimeError, match=r"MUSA error.*aten::index failed.*out of bounds"):
        graph.replay()


def test_pinned_copies_replay_in_any_mode(capture):
    source, target = torch.ones(2).pin_memory(), torch.zeros(2).pin_memory()
    with torch.inference_mode():
        graph, _ = capture(
            lambda: target.copy_(source.cuda(non_blocking=True) * 2, non_blocking=True)
        )
    source.fill_(4)
    with torch.autocast("cpu"):
        graph.replay()
    torch.cuda.synchronize()
    assert target.tolist() == [8, 8]


def test_only_graphs_of_one_pool_share_memory(capture):
    x = torch.ones(100, device="cuda")

    def scratch():
        return (x + 1).data_ptr()

    first, address = capture(scratch, torch.cuda.graph_pool_handle())
    assert capture(scratch, first.pool())[1] == address
    assert capture(scratch)[1] != address
    torch.cuda.empty_cache()
    outside = torch.zeros(100, device="cuda")
    first.replay()
    assert outside.data_ptr() != address and not outside.any()


def test_misuse_is_named(capture):
    graph = torch.cuda.CUDAGraph()
    with pytest.raises(RuntimeError, match="without a preceding successful capture"):
        graph.replay()
    with pytest.raises(RuntimeError, match="non-default stream"):
        graph.capture_begin()
    with pytest.warns(UserWarning, match="empty"):
        capture(lambda: None)


def test_the_dump_variable_writes_each_graph_and_the_profiler_still_starts(tmp_path):
    x = torch.zeros(1, device="cuda")
    graphs = [torch.cuda.CUDAGraph() for _ in range(2)]
    with adapter_restarted(TORCHADA_CUDA_GRAPH_DEBUG_DUMP_PATH=str(tmp_path / "new folder")):
        for graph in graphs:
            with torch.cuda.graph(graph):
                x += 1
        with torch.profiler.profile():
            for graph in graphs:
                graph.replay()
        for graph in graphs:
            graph.reset()
    dumps = list((tmp_path / "new folder").iterdir())
    assert x.item() == 2 and len(dumps) == 2
    assert all(d.match("graph_*.dot") and d.read_text().startswith("digraph") for d in dumps)


def test_an_unusable_dump_folder_only_warns(tmp_path):
    (tmp_path / "file").touch()
    with (
        pytest.warns(UserWarning, match="DUMP_PATH is unusable"),
        adapter_restarted(TORCHADA_CUDA_GRAPH_DEBUG_DUMP_PATH=str(tmp_path / "file")),
    ):
        pass


def test_the_profiler_starts_while_a_graph_awaits_its_capture(adapter_off):
    x, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with adapter_off(), pytest.raises(RuntimeError, match="not been captured"):
        torch.musa.update_musa_graph_with_profile()
    with torch.profiler.profile():
        with torch.cuda.graph(graph):
            x += 1
        graph.replay()
    assert x.item() == 1
