"""Inductor's kernels are commands on the card."""

import pytest
import torch
from torch.testing import assert_close

from torch_musa._sim import commands


def rotate(x, scale):
    a, b = x.chunk(2, -1)
    return torch.cat((a * scale - b, a + b * 3), -1)


def test_a_compiled_function_runs_at_each_replay_and_not_at_the_capture():
    compiled, graph = torch.compile(rotate), torch.musa.MUSAGraph()
    x, scale = torch.arange(16.0, device="musa:1").view(2, 8), torch.tensor(2.0)
    assert_close(compiled(x, scale).cpu(), rotate(x.cpu(), scale))
    before = commands.count("compiled")
    with torch.musa.graph(graph, stream=torch.musa.Stream(1)):
        y = compiled(x, scale)
    assert commands.count("compiled") == before
    x.neg_(), scale.zero_()  # a CPU scalar was read at the capture
    graph.replay()
    assert commands.count("compiled") > before
    assert_close(y.cpu(), rotate(x.cpu(), 2))


def test_the_cpp_wrapper_is_refused_as_it_would_go_around_the_stream():
    with pytest.raises(Exception, match=r"not its C\+\+ one"):
        torch.compile(torch.cos, options={"cpp_wrapper": True})(torch.ones(2, device="musa"))


@pytest.mark.parametrize(
    ("work", "name"),
    [
        (lambda x: x.sum().item(), "aten::_local_scalar_dense"),
        (torch.nonzero, "aten::nonzero"),
        (torch.Tensor.cpu, "aten::copy_"),
        (lambda x: torch.musa.synchronize(), "musaDeviceSynchronize"),
    ],
)
def test_a_capture_fails_with_the_name_of_what_it_cannot_keep(work, name):
    x, graph = torch.ones(2, device="musa"), torch.musa.MUSAGraph()
    with torch.musa.stream(torch.musa.Stream()):
        graph.capture_begin()
        for step in (lambda: work(x), graph.capture_end):
            with pytest.raises(RuntimeError, match=name):
                step()


def test_a_registered_generator_draws_afresh_at_each_replay():
    generator, graph = torch.Generator("musa").manual_seed(3), torch.musa.MUSAGraph()
    expected = [torch.rand(2, device="musa", generator=generator).tolist() for _ in range(2)]
    graph.register_generator_state(generator.manual_seed(3))
    with torch.musa.graph(graph):
        y = torch.rand(2, device="musa", generator=generator)
    assert [graph.replay() or y.tolist() for _ in range(2)] == expected


def test_compiled_checkpointing_replays_dropout_with_the_same_mask():
    def block(x):
        return torch.nn.functional.dropout(x.sin()).sin()

    def step(x):
        return torch.utils.checkpoint.checkpoint(block, x, use_reentrant=False)

    x = torch.ones(64, device="musa", requires_grad=True)
    y = torch.compile(step, backend="aot_eager", fullgraph=True)(x)
    y.sum().backward()
    assert torch.equal(y == 0, x.grad == 0) and 0 < y.count_nonzero() < 64
