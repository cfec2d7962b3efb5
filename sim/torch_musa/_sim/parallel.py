"""The copies between cards that nn.DataParallel needs. torch_musa patches its own into torch."""

from collections.abc import Sequence
from types import SimpleNamespace

import torch
from torch import Tensor


def _broadcast(tensor: Tensor, devices: Sequence[int]) -> list[Tensor]:
    return [tensor.musa(device) for device in devices]


def _broadcast_coalesced(
    tensors: Sequence[Tensor], devices: Sequence[int], buffer_size: int
) -> list[list[Tensor]]:
    return [[tensor.musa(device) for tensor in tensors] for device in devices]


def _scatter(
    tensor: Tensor, devices: Sequence[int], sizes: Sequence[int] | None, dim: int, streams: object
) -> list[Tensor]:
    chunks = tensor.split(list(sizes), dim) if sizes else tensor.chunk(len(devices), dim)
    return [chunk.musa(device) for chunk, device in zip(chunks, devices, strict=False)]


def _gather(tensors: Sequence[Tensor], dim: int, destination: int) -> Tensor:
    return torch.cat([t.cpu() if destination == -1 else t.musa(destination) for t in tensors], dim)


def register() -> None:
    for function in (_broadcast, _broadcast_coalesced, _scatter, _gather):
        setattr(torch._C, function.__name__, function)
    # A CUDA build of torch has NCCL, and a MUSA build does not.
    torch.nn.parallel.comm.nccl = SimpleNamespace(is_available=lambda tensors: False)
