"""What each collective computes, on CPU tensors. All are one exchange of bytes over gloo, so they
take any shape and type, and every process gets the same bits.
"""

import functools
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Reduce = Callable[[Sequence[Tensor]], Tensor]

_STEPS = {"SUM": torch.add, "PRODUCT": torch.mul, "MIN": torch.minimum, "MAX": torch.maximum}
REDUCTIONS = (*_STEPS, "AVG")


def reduction(name: str) -> Reduce:
    def reduce(parts: Sequence[Tensor]) -> Tensor:
        dtype = parts[0].dtype
        if dtype.is_floating_point and dtype.itemsize == 1:
            parts = [part.float() for part in parts]
        if name == "AVG" and dtype.is_floating_point:
            parts = [part / len(parts) for part in parts]  # as NCCL does, so no sum overflows
        total = functools.reduce(_STEPS.get(name, torch.add), parts)
        if name == "AVG" and not dtype.is_floating_point:
            total = torch.div(total, len(parts), rounding_mode="trunc")
        return total.to(dtype)

    return reduce


def as_bytes(tensor: Tensor) -> Tensor:
    return tensor.clone(memory_format=torch.contiguous_format).view(-1).view(torch.uint8)


def _check_agreement(gloo: Any, name: str, sent: list[int], expected: list[int]) -> None:
    """MCCL would hang, or read past a buffer."""
    own = torch.tensor([zlib.crc32(name.encode()), *sent, *expected])
    everyones = [torch.empty_like(own) for _ in sent]
    gloo.allgather([everyones], [own]).wait()
    table = torch.stack(everyones)
    sends, expects = table[:, 1:].chunk(2, 1)
    if not table[:, 0].eq(own[0]).all():
        raise RuntimeError(f"rank {gloo.rank()} called {name}, and another rank something else")
    for sender, receiver in (sends != expects.T).nonzero().tolist():
        raise RuntimeError(
            f"in {name}, rank {sender} sends {sends[sender, receiver]} bytes to rank {receiver}, "
            f"which expects {expects[receiver, sender]}"
        )


def exchange(
    gloo: Any, name: str, sends: Sequence[Tensor | None], models: Sequence[Tensor | None]
) -> list[Any]:
    """Sends a tensor to each rank, and returns one from each, shaped and typed like its model."""
    sent = [0 if tensor is None else tensor.nbytes for tensor in sends]
    expected = [0 if model is None else model.nbytes for model in models]
    _check_agreement(gloo, name, sent, expected)
    nothing = torch.empty(0, dtype=torch.uint8)
    outgoing = torch.cat([nothing if tensor is None else as_bytes(tensor) for tensor in sends])
    incoming = nothing.new_empty(sum(expected))
    gloo.alltoall_base(incoming, outgoing, expected, sent).wait()
    return [
        None if model is None else part.clone().view(model.dtype).view(model.shape)
        for part, model in zip(incoming.split(expected), models, strict=True)
    ]
