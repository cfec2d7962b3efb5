"""torch.backends.cuda."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch

from .changes import Changes
from .registry import patch

# torch's settings objects raise either of these for a name that they lack.
_UNKNOWN = (AttributeError, AssertionError)


def _built() -> bool:
    return True


def musa_matmul() -> Any:
    """Only later releases of torch_musa have matmul settings of their own."""
    return getattr(getattr(torch.backends, "musa", None), "matmul", None)


def _get(original: Callable[..., Any], self: Any, name: str) -> Any:
    for read in (lambda: getattr(musa_matmul(), name), lambda: original(self, name)):
        try:
            return read()
        except _UNKNOWN:
            pass
    if name == "fp32_precision":
        return torch.get_float32_matmul_precision()
    raise AttributeError(f"torch.backends.cuda.matmul has no attribute {name!r}")


def _set(original: Callable[..., Any], self: Any, name: str, value: Any) -> None:
    taken = False
    for write, owner in ((original, self), (setattr, musa_matmul())):
        with contextlib.suppress(*_UNKNOWN):
            write(owner, name, value)
            taken = True
    if taken:
        return
    if name != "fp32_precision":
        raise AttributeError(f"torch.backends.cuda.matmul has no attribute {name!r}")
    torch.set_float32_matmul_precision({"ieee": "highest", "tf32": "high"}.get(value, value))


@patch("torch.backends.cuda", "is_built() is True, and the matmul settings are MUSA's.")
def backends(changes: Changes) -> None:
    changes.set_code(torch.backends.cuda.is_built, _built.__code__)
    settings = type(torch.backends.cuda.matmul)
    changes.wrap(settings, "__getattr__", _get)
    changes.wrap(settings, "__setattr__", _set)
