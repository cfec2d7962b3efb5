"""Operators that torch picks for a card, and whose CPU kernel is missing or will not do."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def _dropout(x: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    """The CPU kernel takes no generator, and so would draw from the CPU's."""
    if train is False:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    kept = torch.empty_like(x, dtype=torch.bool).bernoulli_(1 - p)
    return x * kept * (1 / (1 - p) if p < 1 else 0), kept


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    i, f, g, o = (_biased(from_input, input_bias) + _biased(from_hidden, hidden_bias)).chunk(4, 1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    new_cell = f * cell + i * g
    return o * new_cell.tanh(), new_cell, torch.cat([i, f, g, o], 1)


def _lstm_cell_backward(
    d_hidden: Tensor | None,
    d_cell: Tensor | None,
    cell: Tensor,
    new_cell: Tensor,
    workspace: Tensor,
    has_bias: bool,
) -> tuple[Tensor, Tensor, Tensor | None]:
    i, f, g, o = workspace.chunk(4, 1)
    squashed = new_cell.tanh()
    d_hidden = torch.zeros_like(cell) if d_hidden is None else d_hidden
    d_new = _biased(d_hidden * o * (1 - squashed * squashed), d_cell)
    d_gates = torch.cat(
        [
            d_new * g * i * (1 - i),
            d_new * cell * f * (1 - f),
            d_new * i * (1 - g * g),
            d_hidden * squashed * o * (1 - o),
        ],
        1,
    )
    return d_gates, d_new * f, d_gates.sum(0) if has_bias else None


def _gru_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    x_r, x_z, x_n = _biased(from_input, input_bias).chunk(3, 1)
    h_r, h_z, h_n = _biased(from_hidden, hidden_bias).chunk(3, 1)
    r, z = (x_r + h_r).sigmoid(), (x_z + h_z).sigmoid()
    n = (x_n + r * h_n).tanh()
    return n + z * (hidden - n), torch.cat([r, z, n, hidden, h_n], 1)


def _gru_cell_backward(
    d_hidden: Tensor, workspace: Tensor, has_bias: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor | None, Tensor | None]:
    r, z, n, hidden, h_n = workspace.chunk(5, 1)
    d_n = d_hidden * (1 - z) * (1 - n * n)
    d_r = d_n * h_n * r * (1 - r)
    d_z = d_hidden * (hidden - n) * z * (1 - z)
    d_input, d_from_hidden = torch.cat([d_r, d_z, d_n], 1), torch.cat([d_r, d_z, d_n * r], 1)
    biases = (d_input.sum(0), d_from_hidden.sum(0)) if has_bias else (None, None)
    return d_input, d_from_hidden, d_hidden * z, *biases


def _can_nest(tensor: Tensor, mask: Tensor) -> bool:
    """The card has no nested tensors. This answer keeps TransformerEncoder on its dense path."""
    return False


BY_OPERATOR: dict[str, Callable[..., Any]] = {
    "native_dropout": _dropout,
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": _lstm_cell_backward,
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_gru_cell_backward": _gru_cell_backward,
    "_nested_tensor_from_mask_left_aligned": _can_nest,
}
