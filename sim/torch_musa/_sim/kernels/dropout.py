"""Dropout. The CPU's kernel takes no generator, and so would draw from the CPU's."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def _drop(x: Tensor, keep: float, generator: Any = None) -> tuple[Tensor, Tensor]:
    kept = torch.empty_like(x, dtype=torch.bool).bernoulli_(keep, generator=generator)
    return x * kept * (1 / keep if keep else 0), kept


def _dropout(x: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    if train is False:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    return _drop(x, 1 - p)


def _fused_dropout(x: Tensor, keep: float, generator: Any = None) -> tuple[Tensor, Tensor]:
    result, kept = _drop(x, keep, generator)
    return result, kept.to(torch.uint8)


def _masked_scale(x: Tensor, mask: Tensor, scale: float) -> Tensor:
    return x * mask * scale


BY_OPERATOR: dict[str, Callable[..., Any]] = {
    "native_dropout": _dropout,
    "_fused_dropout": _fused_dropout,
    "_masked_scale": _masked_scale,
}
