"""A warning of torch_musa's that the vendor's adapter hides too."""

import functools
import warnings
from typing import Any

from .changes import Changes
from .registry import patch

_SLOWER_ATTENTION = ".*Unsupported qk_head_dim: .* for FlashAttention in MUSA backend"


def _remove_filter(entry: Any) -> None:
    filters: Any = warnings.filters
    if entry in filters:
        filters.remove(entry)


@patch("warnings", "Hides a notice on attention that torch_musa repeats at every call.")
def quiet(changes: Changes) -> None:
    warnings.filterwarnings("ignore", _SLOWER_ATTENTION, UserWarning)
    changes.on_undo(functools.partial(_remove_filter, warnings.filters[0]))
