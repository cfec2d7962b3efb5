"""Matrix products with a wider result, with 4-bit weights, and in groups of float8."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor

from ...version import _since

# In these, torch_musa lays the operands out in a way of its own, which is not fully known.
_NOT_SIMULATED = (
    *("_mixed_dtypes_linear", "_to_sparse_semi_structured"),
    *(f"_sparse_semi_structured_{part}" for part in ("mm", "addmm", "linear", "tile", "apply")),
    "_sparse_semi_structured_apply_dense",
)


def _widening(multiply: Callable[..., Tensor], faulty_value: float | None = None) -> Any:
    """Before 2.13.0, mm and bmm give `faulty_value`, as Moore Threads' torchada reports."""

    def kernel(*operands: Any, out: Tensor | None = None, **factors: Any) -> Tensor:
        *tensors, out_dtype = operands
        a, b = tensors[-2:]
        widens = out_dtype == torch.float32 and a.dtype in (torch.float16, torch.bfloat16)
        if a.dtype != b.dtype or not (widens or out_dtype == a.dtype):
            raise RuntimeError(
                "out_dtype must be the same as input dtype or fp32 for fp16/bf16 inputs"
            )
        if out is not None and out.dtype != out_dtype:
            raise RuntimeError(f"out is {out.dtype}, but out_dtype is {out_dtype}")
        with torch.autocast("musa", enabled=False):
            result = multiply(*(tensor.to(out_dtype) for tensor in tensors), **factors)
        if widens and faulty_value is not None and not _since("2.13.0"):
            result.fill_(faulty_value)
        return result if out is None else out.resize_(result.shape).copy_(result)

    return kernel


def _require_mp_31(name: str, tensor: Tensor) -> None:
    if torch.musa.get_device_capability(tensor.device) < (3, 1):
        raise RuntimeError(f"{name} needs a card of mp_31 or later")


def _pack_int4(weight: Tensor, tiles: int) -> Tensor:
    """The result has a card's shape. The order of its bytes is private, there as here."""
    if weight.dtype != torch.uint8 or weight.dim() != 2 or tiles not in (2, 4, 8):
        raise RuntimeError("expected a uint8 matrix, and 2, 4 or 8 inner tiles")
    rows, pairs = weight.shape
    if pairs % (8 * tiles):
        raise RuntimeError(f"the weight's width must be a multiple of {16 * tiles}")
    padded = torch.nn.functional.pad(weight, (0, 0, 0, -rows % 8)).contiguous()
    return padded.view(torch.int32).view(-1, pairs // (8 * tiles), 32, tiles // 2).clone()


def _int4_product(x: Tensor, packed: Tensor, group: int, scales_and_zeros: Tensor) -> Tensor:
    _require_mp_31("_weight_int4pack_mm", x)
    if x.dtype != torch.bfloat16 or group not in (32, 64, 128, 256):
        raise RuntimeError("expected bfloat16, and groups of 32, 64, 128 or 256")
    pairs = packed.view(torch.uint8).view(-1, x.shape[1] // 2)[: scales_and_zeros.shape[1]]
    codes = torch.stack([pairs >> 4, pairs & 15], -1).view(len(pairs), -1, group)
    scales, zeros = scales_and_zeros.float().transpose(0, 1).split(1, -1)
    weight = ((codes.float() - 8) * scales + zeros).to(x.dtype).flatten(1)
    return (x.float() @ weight.float().T).to(x.dtype)


def _groups_of(length: int, ends: Tensor) -> Tensor:
    """[groups, length]: whether each index lies in each group."""
    index = torch.arange(length, device=ends.device)
    starts = torch.nn.functional.pad(ends, (1, -1))
    return (index >= starts[:, None]) & (index < ends[:, None])


def _scaled_grouped(
    a: Tensor,
    b: Tensor,
    a_scale: Tensor,
    b_scale: Tensor,
    ends: Any = None,
    bias: Tensor | None = None,
    result_scale: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
    use_fast_accum: bool = False,
) -> Tensor:
    """A matrix is cut into groups at `ends`; a batch has a matrix for each group."""
    _require_mp_31("_scaled_grouped_mm", a)
    if a.itemsize != 1 or b.itemsize != 1 or out_dtype not in (None, torch.bfloat16):
        raise RuntimeError("_scaled_grouped_mm takes float8, and gives bfloat16")
    if bias is not None or result_scale is not None or (ends is None) != (a.dim() + b.dim() == 6):
        raise RuntimeError(
            "_scaled_grouped_mm takes no bias or scale_result, and offs for a matrix"
        )
    left, right = a.float(), b.float()
    if a.dim() == b.dim() == 2:
        left = left * _groups_of(a.shape[1], ends)[:, None]
        a_scale, b_scale = a_scale.view(len(ends), -1), b_scale.view(len(ends), -1)
    result = left @ right * a_scale.unsqueeze(-1) * b_scale.unsqueeze(-2)
    if a.dim() < b.dim():
        result = torch.where(_groups_of(len(a), ends)[..., None], result, 0).sum(0)
    elif a.dim() > b.dim():
        result = torch.where(_groups_of(b.shape[1], ends)[:, None], result, 0).sum(0)
    return result.bfloat16()


def _raising(kind: type[Exception], text: str) -> Callable[..., NoReturn]:
    def kernel(*args: object, **kwargs: object) -> NoReturn:
        raise kind(text)

    return kernel


_WIDENING = {
    "mm": _widening(torch.mm, 0.0),
    "bmm": _widening(torch.bmm, -7e37),
    "addmm": _widening(torch.addmm),
    "baddbmm": _widening(torch.baddbmm),
}

BY_OPERATOR: dict[str, Callable[..., Any]] = {
    **{f"{name}.{form}": _WIDENING[name] for name in _WIDENING for form in ("dtype", "dtype_out")},
    "_convert_weight_to_int4pack": _pack_int4,
    "_weight_int4pack_mm": _int4_product,
    "_scaled_grouped_mm": _scaled_grouped,
    **dict.fromkeys(
        ("_cslt_compress", "_cslt_sparse_mm", "_cslt_sparse_mm_search"),
        _raising(RuntimeError, "cuSPARSELt not supported on your machine."),
    ),
    **{
        name: _raising(NotImplementedError, f"A card has aten::{name}, but the simulator does not.")
        for name in _NOT_SIMULATED
    },
}
