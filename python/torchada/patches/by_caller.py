"""Functions with one answer for code that is told CUDA, and the truth for the rest."""

import functools
from collections.abc import Callable
from typing import Any

from .. import _C
from .changes import Changes

Function = Callable[..., Any]

# For Dynamo: each such function's answer for CUDA code, and its true one.
ANSWERS: dict[Function, tuple[Function, Function]] = {}


def caller_has(flag: int) -> bool:
    """Dynamo answers this itself, for the code that it traces."""
    return bool(_C.caller_verdict() & flag)


def caller_is_told_cuda() -> bool:
    return caller_has(_C.TOLD_CUDA)


def caller_reads_cuda() -> bool:
    return caller_has(_C.READS_CUDA)


def by_caller(changes: Changes, for_cuda_code: Function, truth: Function) -> Function:
    @functools.wraps(truth)
    def answer(*args: Any, **kwargs: Any) -> Any:
        return (for_cuda_code if caller_is_told_cuda() else truth)(*args, **kwargs)

    changes.set_item(ANSWERS, answer, (for_cuda_code, truth))
    return answer
