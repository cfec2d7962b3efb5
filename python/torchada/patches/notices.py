"""Warnings of torch_musa's that the vendor's adapter hides too."""

import functools
import warnings
from typing import Any

from .changes import Changes
from .registry import patch

_PATTERNS = (
    "In musa autocast, but the target dtype is not supported",
    ".*Unsupported qk_head_dim: .* for FlashAttention in MUSA backend",
)


def _remove_filter(entry: Any) -> None:
    filters: Any = warnings.filters
    if entry in filters:
        filters.remove(entry)


@patch("warnings", "Hides two notices that torch_musa repeats at every call.")
def quiet(changes: Changes) -> None:
    for pattern in _PATTERNS:
        warnings.filterwarnings("ignore", pattern, UserWarning)
        changes.on_undo(functools.partial(_remove_filter, warnings.filters[0]))
