"""torch.backends.cuda, and the switches for TF32."""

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


def _musa_matmul() -> Any:
    """Only later releases of torch_musa have matmul settings of their own."""
    return getattr(getattr(torch.backends, "musa", None), "matmul", None)


def _get(original: Callable[..., Any], self: Any, name: str) -> Any:
    for read in (lambda: getattr(_musa_matmul(), name), lambda: original(self, name)):
        try:
            return read()
        except _UNKNOWN:
            pass
    if name == "fp32_precision":
        return torch.get_float32_matmul_precision()
    raise AttributeError(f"torch.backends.cuda.matmul has no attribute {name!r}")


def _set(original: Callable[..., Any], self: Any, name: str, value: Any) -> None:
    for write, owner in ((setattr, _musa_matmul()), (original, self)):
        with contextlib.suppress(*_UNKNOWN):
            write(owner, name, value)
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


@patch("TF32", "torch_musa has a switch of its own, which is on even if CUDA's are turned off.")
def tf32(changes: Changes) -> None:
    asked: dict[str, bool] = {}

    def ask(family: str, allowed: bool) -> None:
        """The one switch serves both families, so it is on only if neither was refused."""
        if family == "convolution" or _musa_matmul() is None:
            asked[family] = allowed
            torch.backends.mudnn.allow_tf32 = all(asked.values())

    def follow(family: str) -> Callable[..., None]:
        def assign(original: Callable[..., None], self: Any, name: str, value: Any) -> None:
            original(self, name, value)
            if name == "allow_tf32" or (name == "fp32_precision" and value != "none"):
                ask(family, value not in (False, "ieee", "highest"))

        return assign

    def set_precision(original: Callable[[str], None], precision: str) -> None:
        original(precision)
        ask("matmul", precision != "highest")

    changes.wrap(type(torch.backends.cuda.matmul), "__setattr__", follow("matmul"))
    changes.wrap(type(torch.backends.cudnn), "__setattr__", follow("convolution"))
    changes.wrap(torch, "set_float32_matmul_precision", set_precision)
