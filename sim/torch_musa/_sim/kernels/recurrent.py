"""The fused cells of LSTM and GRU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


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


BY_OPERATOR: dict[str, Callable[..., Any]] = {
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": _lstm_cell_backward,
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_gru_cell_backward": _gru_cell_backward,
}
