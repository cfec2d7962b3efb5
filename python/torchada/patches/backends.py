"""torch.backends.cuda."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch

import torch_musa

from .by_caller import for_programs
from .changes import Changes
from .idle import idle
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


def _would_choose(backend: Any) -> Callable[..., bool]:
    def can_use(params: Any, debug: bool = False) -> bool:
        tensors = params.query, params.key, params.value
        if not all(tensor.is_musa for tensor in tensors):
            return False
        options = params.attn_mask, params.dropout, params.is_causal
        # With the plain path switched off, a call that no kernel takes would raise.
        had_math = torch.backends.cuda.math_sdp_enabled()
        torch.backends.cuda.enable_math_sdp(True)
        try:
            choice = torch._fused_sdp_choice(*tensors, *options, enable_gqa=params.enable_gqa)
        finally:
            torch.backends.cuda.enable_math_sdp(had_math)
        return choice == backend.value

    return can_use


@patch("attention backends", "can_use_flash_attention() and the like report on torch_musa.")
def attention(changes: Changes) -> None:
    # torch's own callers would go on to call NVIDIA's kernels by name.
    module, kinds = torch.backends.cuda, torch._C._SDPBackend
    for name, answer in (
        ("is_flash_attention_available", torch_musa.is_available),
        ("can_use_flash_attention", _would_choose(kinds.FLASH_ATTENTION)),
        ("can_use_efficient_attention", _would_choose(kinds.EFFICIENT_ATTENTION)),
        ("can_use_cudnn_attention", _would_choose(kinds.CUDNN_ATTENTION)),
    ):
        changes.set(module, name, for_programs(answer, getattr(module, name)))


def _remember(changes: Changes, getter: str, setter: str, public_name: str, value: Any) -> None:
    values = [value]
    changes.set(torch._C, getter, lambda: values[-1])
    store = idle(f"torch.backends.cuda.{public_name}", lambda new: values.__setitem__(0, new))
    changes.set(torch._C, setter, store)


@patch("library settings", "Those of cuBLAS, cuSOLVER and cuFFT are remembered, and tune nothing.")
def library_settings(changes: Changes) -> None:
    for kind in ("linalg", "blas"):
        getter, setter = (f"_{verb}_{kind}_preferred_backend" for verb in ("get", "set"))
        _remember(changes, getter, setter, f"preferred_{kind}_library", getattr(torch._C, getter)())
    for kind in ("Cublas", "CublasLt"):
        getter, setter = (f"_cuda_{verb}{kind}WorkspaceSize" for verb in ("get", "set"))
        _remember(changes, getter, setter, f"{kind.lower()}_workspace_size", 0)
    plans = torch.backends.cuda.cuFFTPlanCache
    changes.set(plans, "size", property(lambda _: 0))
    changes.set(plans, "max_size", 4096)  # CUDA's default, which an assignment hides
    changes.set(plans, "clear", idle("torch.backends.cuda.cufft_plan_cache.clear"))
