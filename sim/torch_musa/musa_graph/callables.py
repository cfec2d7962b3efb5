"""Modules and functions whose forward and backward passes are graphs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree

from ..version import _since
from .graphs import MUSAGraph, graph, graph_pool_handle


class _Passes:
    def __init__(self, function: Callable[..., Any], arguments: Any, allow_unused: bool) -> None:
        self._function, self._arguments, self._allow_unused = function, arguments, allow_unused
        self._parameters = list(getattr(function, "parameters", list)())
        self._inputs = _pytree.tree_leaves(arguments) + self._parameters
        if not all(isinstance(leaf, Tensor) for leaf in self._inputs):
            raise AssertionError("sample_args must contain only tensors")
        self._forward, self._backward = MUSAGraph(), MUSAGraph()

    def run_forward(self) -> None:
        self._outputs, self._layout = _pytree.tree_flatten(self._function(*self._arguments))
        self._seeds = {
            i: torch.empty_like(y) for i, y in enumerate(self._outputs) if y.requires_grad
        }

    def run_backward(self) -> None:
        wanted = [x for x in self._inputs if x.requires_grad]
        outputs, seeds = [self._outputs[i] for i in self._seeds], list(self._seeds.values())
        found = iter(
            torch.autograd.grad(outputs, wanted, seeds, allow_unused=self._allow_unused)
            if outputs
            else ()
        )
        self._gradients = [next(found, None) if x.requires_grad else None for x in self._inputs]

    def graphed(self) -> Callable[..., Any]:
        class Replay(torch.autograd.Function):
            @staticmethod
            def forward(context: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
                for static, given in zip(self._inputs, inputs, strict=True):
                    if static.data_ptr() != given.data_ptr():
                        static.copy_(given)
                self._forward.replay()
                return tuple(output.detach() for output in self._outputs)

            @staticmethod
            def backward(context: Any, *seeds: Tensor) -> tuple[Tensor | None, ...]:
                for index, static in self._seeds.items():
                    static.copy_(seeds[index])
                self._backward.replay()
                # While the graph holds these, autograd copies them and does not adopt them.
                return tuple(self._gradients)

        def call(*arguments: Any) -> Any:
            outputs = Replay.apply(*_pytree.tree_leaves(arguments), *self._parameters)
            return _pytree.tree_unflatten(outputs, self._layout)

        module = self._function
        if not isinstance(module, torch.nn.Module):
            return call
        eager, training = module.forward, module.training
        module.forward = lambda *args: (call if module.training == training else eager)(*args)
        return module


def _graph_callables(
    callables: Any,
    sample_args: Any,
    num_warmup_iters: int = 3,
    allow_unused_input: bool = False,
    pool: tuple[int, int] | None = None,
) -> Any:
    several = isinstance(callables, tuple)
    pairs = zip(callables, sample_args, strict=True) if several else [(callables, sample_args)]
    chain = [_Passes(function, arguments, allow_unused_input) for function, arguments in pairs]
    for passes in chain * num_warmup_iters:
        passes.run_forward()
        passes.run_backward()
        del passes._outputs  # their autograd nodes belong to this stream
    # The graphs share a pool, so they are captured in the order in which they will run.
    pool = pool or graph_pool_handle()
    for passes in chain:
        with graph(passes._forward, pool):
            passes.run_forward()
    for passes in reversed(chain):
        with graph(passes._backward, pool):
            passes.run_backward()
    graphed = tuple(passes.graphed() for passes in chain)
    return graphed if several else graphed[0]


def _in_own_pool(
    callables: Any, sample_args: Any, num_warmup_iters: int = 3, allow_unused_input: bool = False
) -> Any:
    return _graph_callables(callables, sample_args, num_warmup_iters, allow_unused_input)


make_graphed_callables: Any = _graph_callables if _since("2.9.1.post1") else _in_own_pool
