"""The steps of SyncBatchNorm, and the gradient of RMSNorm. Statistics are at least float32."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

Maybe: TypeAlias = Tensor | None


def _wide(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _other_dims(x: Tensor) -> list[int]:
    return [0, *range(2, x.dim())]


def _per_channel(values: Tensor, x: Tensor) -> Tensor:
    return values.view(-1, *[1] * (x.dim() - 2))


def _centred(x: Tensor, mean: Tensor) -> Tensor:
    return _wide(x) - _per_channel(mean, x)


def _stats(x: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(_wide(x), _other_dims(x), correction=0)
    return mean, (variance + eps).rsqrt()


def _gather_with_counts(
    x: Tensor,
    means: Tensor,
    inverse_deviations: Tensor,
    running_mean: Maybe,
    running_variance: Maybe,
    momentum: float,
    eps: float,
    counts: Tensor,
) -> tuple[Tensor, Tensor]:
    """`means` and `inverse_deviations` have a row for each process; one with no data has zeros."""
    counts = counts.to(means.dtype)[:, None]
    total = counts.sum()
    mean = (means * counts).sum(0) / total
    squares = (inverse_deviations.pow(-2) - eps + (means - mean).square()) * counts
    spread = torch.where(counts > 0, squares, 0).sum(0)
    for running, value in (running_mean, mean), (running_variance, spread / (total - 1)):
        if running is not None:
            running.copy_((1 - momentum) * _wide(running) + momentum * value)
    return mean, (spread / total + eps).rsqrt()


def _gather(x: Tensor, means: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    *settings, count = rest
    settings.append(means.new_full((len(means),), count))
    return _gather_with_counts(x, means, *settings)


def _normalize(
    x: Tensor,
    weight: Maybe,
    bias: Maybe,
    mean: Tensor,
    inverse_deviation: Tensor,
    eps: float,
    out: Maybe = None,
) -> Tensor:
    scale = inverse_deviation if weight is None else inverse_deviation * weight
    result = _centred(x, mean) * _per_channel(scale, x)
    result = (result if bias is None else result + _per_channel(bias, x)).to(x.dtype)
    return result if out is None else out.resize_(result.shape).copy_(result)


def _backward_reduce(
    gradient: Tensor,
    x: Tensor,
    mean: Tensor,
    inverse_deviation: Tensor,
    weight: Maybe,
    for_input: bool,
    for_weight: bool,
    for_bias: bool,
) -> tuple[Maybe, Maybe, Maybe, Maybe]:
    plain = _wide(gradient).sum(_other_dims(x))
    centred = (_wide(gradient) * _centred(x, mean)).sum(_other_dims(x))
    dtype = x.dtype if weight is None else weight.dtype
    return (
        plain if for_input else None,
        centred if for_input else None,
        (centred * inverse_deviation).to(dtype) if for_weight else None,
        plain.to(dtype, copy=True) if for_bias else None,
    )


def _backward(
    gradient: Tensor,
    x: Tensor,
    mean: Tensor,
    inverse_deviation: Tensor,
    weight: Maybe,
    plain_sum: Tensor,
    centred_sum: Tensor,
    counts: Tensor,
) -> Tensor:
    total = counts.sum()
    slope = _per_channel(inverse_deviation.square() * centred_sum / total, x)
    result = _centred(gradient, plain_sum / total) - _centred(x, mean) * slope
    scale = inverse_deviation if weight is None else inverse_deviation * weight
    return (result * _per_channel(scale, x)).to(x.dtype)


def _rms_backward(
    gradient: Tensor,
    x: Tensor,
    shape: Sequence[int],
    inverse_rms: Tensor,
    weight: Maybe,
    wanted: Sequence[bool],
) -> tuple[Maybe, Maybe]:
    width = torch.Size(shape).numel()
    inverse_rms = inverse_rms.reshape(-1, 1)
    rows, normal = _wide(gradient).reshape(-1, width), _wide(x).reshape(-1, width) * inverse_rms
    scaled = rows if weight is None else rows * weight.reshape(-1)
    for_x = (scaled - normal * (scaled * normal).mean(1, keepdim=True)) * inverse_rms
    for_weight = None
    if wanted[1] and weight is not None:
        for_weight = (rows * normal).sum(0).view(shape).to(weight.dtype)
    return for_x.view(x.shape).to(x.dtype) if wanted[0] else None, for_weight


BY_OPERATOR: dict[str, Callable[..., Any]] = {
    "batch_norm_stats": _stats,
    "batch_norm_gather_stats": _gather,
    "batch_norm_gather_stats_with_counts": _gather_with_counts,
    "batch_norm_elemt": _normalize,
    "batch_norm_elemt.out": _normalize,
    "batch_norm_backward_reduce": _backward_reduce,
    "batch_norm_backward_elemt": _backward,
    "_fused_rms_norm_backward": _rms_backward,
}
