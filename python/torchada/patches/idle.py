"""Functions that have nothing to do on MUSA. `torchada run --report` lists their calls."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from _torchada import host

from .. import _C


def nothing(*args: object, **kwargs: object) -> None:
    return None


def idle(name: str, function: Callable[..., Any] = nothing) -> Callable[..., Any]:
    if not host.is_on("TORCHADA_REPORT"):
        return function
    note = functools.cache(lambda: _C.note(_C.NOTE_NOTHING, name))

    @functools.wraps(function)
    def noting(*args: Any, **kwargs: Any) -> Any:
        if not torch.compiler.is_compiling():
            note()
        return function(*args, **kwargs)

    return noting
