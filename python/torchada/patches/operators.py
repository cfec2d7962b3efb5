"""Operators that the installed torch_musa lacks.

A dispatch key's fallback runs only where an operator has no kernel of any kind for that key, so no
kernel that exists is replaced.
"""

import functools
import os
import threading
import warnings
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

import torch_musa
from _torchada import host

from .. import _C
from .changes import Changes
from .registry import patch


class _Decomposing(threading.local):
    """A decomposition may lead back to its own operator."""

    def __init__(self) -> None:
        self.operators: set[Any] = set()


_decomposing = _Decomposing()


@functools.cache
def _announce(operator: Any, way: str) -> None:
    _C.note(_C.NOTE_FALLBACK, operator.name(), way)
    if way == "cpu":
        warnings.warn(
            f"torch_musa {torch_musa.__version__} lacks {operator.name()}, so torchada runs it on "
            "the CPU, which is slow. TORCHADA_OPERATOR_FALLBACK=0 makes this an error.",
            RuntimeWarning,
            stacklevel=1,
        )


def _decomposed(operator: Any, args: Any, kwargs: Any) -> Any:
    from torch._decomp import decomposition_table

    if operator not in decomposition_table or operator in _decomposing.operators:
        return NotImplemented
    _decomposing.operators.add(operator)
    try:
        return decomposition_table[operator](*args, **kwargs)
    finally:
        _decomposing.operators.discard(operator)


def _written(operator: Any, args: Any, kwargs: Any) -> list[torch.Tensor]:
    parameters = operator._schema.arguments
    given = dict(zip((each.name for each in parameters), args, strict=False)) | kwargs
    written = [given.get(p.name) for p in parameters if p.alias_info and p.alias_info.is_write]
    return [leaf for leaf in tree_leaves(written) if isinstance(leaf, torch.Tensor)]


def _on_cpu(operator: Any, args: Any, kwargs: Any) -> Any:
    devices = [getattr(leaf, "device", leaf) for leaf in tree_leaves((args, kwargs))]
    card = next(each for each in devices if isinstance(each, torch.device) and each.type == "musa")
    copies: dict[int, torch.Tensor] = {}

    def to_cpu(value: Any) -> Any:
        if isinstance(value, torch.device):
            return torch.device("cpu")
        if id(value) not in copies:
            copies[id(value)] = value.cpu()
        return copies[id(value)]

    cpu_args, cpu_kwargs = tree_map_only((torch.Tensor, torch.device), to_cpu, (args, kwargs))
    results = operator(*cpu_args, **cpu_kwargs)
    originals = {id(copies[id(each)]): each for each in _written(operator, args, kwargs)}
    for tensor in originals.values():
        tensor.resize_(copies[id(tensor)].shape).copy_(copies[id(tensor)])
    return tree_map_only(
        torch.Tensor, lambda t: originals[id(t)] if id(t) in originals else t.to(card), results
    )


def _can_run_on_cpu(operator: Any) -> bool:
    """A copy on the CPU cannot give a view of what is on the card."""
    returns = operator._schema.returns
    is_view = any(each.alias_info and not each.alias_info.is_write for each in returns)
    return not is_view and torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), "CPU")


def _fall_back(operator: Any, *args: Any, **kwargs: Any) -> Any:
    if operator.namespace == "aten":
        if (results := _decomposed(operator, args, kwargs)) is not NotImplemented:
            _announce(operator, "decomposition")
            return results
        if _can_run_on_cpu(operator):
            _announce(operator, "cpu")
            return _on_cpu(operator, args, kwargs)
    raise NotImplementedError(
        f"Could not run '{operator.name()}' with arguments from the 'musa' backend: it has no "
        "kernel for MUSA, and torchada has no other way to run it"
    )


@patch("missing operators", "Under `torchada run` they are decomposed, or else run on the CPU.")
def missing_operators(changes: Changes) -> None:
    refused = os.environ.get("TORCHADA_OPERATOR_FALLBACK", "").strip().lower() in host.OFF
    key = torch._C.DispatchKey.PrivateUse1
    if host.is_on("TORCHADA_RUN") and not (refused or torch._C._dispatch_has_backend_fallback(key)):
        library = torch.library.Library("_", "IMPL")
        changes.on_undo(library._destroy)
        library.fallback(_fall_back, "PrivateUse1")
