"""Batch-size finders know a full card by the words "CUDA out of memory"."""

from typing import Any

import torch

from _torchada import host

from .. import _C
from .changes import Changes
from .registry import patch

_MUSA, _CUDA = "MUSA out of memory.", "CUDA out of memory."


def _init(self: BaseException, *args: Any) -> None:
    """Code of either kind may catch it, so it has both wordings. The caller's comes first."""
    text = args[0] if len(args) == 1 else None
    if isinstance(text, str) and text.startswith(_MUSA) and _CUDA not in text:
        args = (f"{_CUDA} {text}" if _C.works_for_cuda_code() else f"{text} ({_CUDA})",)
    RuntimeError.__init__(self, *args)


@patch("out of memory", 'Under `torchada run`, the error also says "CUDA out of memory".')
def wording(changes: Changes) -> None:
    if host.is_on("TORCHADA_RUN"):
        changes.set(torch.OutOfMemoryError, "__init__", _init)
