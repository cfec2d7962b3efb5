"""Memory pools, and the memory functions of torch.accelerator."""

from collections.abc import Callable
from typing import Any

import torch

import torch_musa

from ... import _accelerator
from ..changes import Changes
from ..registry import patch

# CUDA's name, then torch_musa's from the newest release to the oldest.
_POOL_FUNCTIONS = {
    "_cuda_beginAllocateToPool": ("_musa_beginAllocateToPool",),
    "_cuda_beginAllocateCurrentStreamToPool": ("_musa_beginAllocateCurrentStreamToPool",),
    "_cuda_beginAllocateCurrentThreadToPool": ("_musa_beginAllocateCurrentThreadToPool",),
    "_cuda_endAllocateToPool": ("_musa_endAllocateToPool", "_musa_endAllocateCurrentStreamToPool"),
    "_cuda_endAllocateCurrentStreamToPool": (
        "_musa_endAllocateToPool",
        "_musa_endAllocateCurrentStreamToPool",
    ),
    "_cuda_releasePool": ("_musa_releasePool",),
}


def _begin_for_this_thread(device: int, pool: tuple[int, int]) -> None:
    """torch_musa 2.7 can do this only from C++."""
    from ..._cpp_ops import load_cpp_ops

    extension = load_cpp_ops()
    if extension is None:
        raise RuntimeError(
            f"on torch_musa {torch_musa.__version__}, a pool for one thread needs torchada's C++ "
            "operators, which did not build; an earlier warning has the compiler's output"
        )
    torch_musa._lazy_init()
    extension._cuda_beginAllocateCurrentThreadToPool(device, pool)


@patch("memory pools", "vLLM and SGLang import the allocator's private pool functions by name.")
def pools(changes: Changes) -> None:
    native = vars(torch_musa._MUSAC)
    functions: dict[str, Callable[..., Any]] = {
        "_cuda_beginAllocateCurrentThreadToPool": _begin_for_this_thread
    }
    for name, twins in _POOL_FUNCTIONS.items():
        if found := [native[twin] for twin in twins if twin in native]:
            functions[name] = found[0]
    for name, function in functions.items():
        for home in (torch._C, torch.cuda.memory, torch_musa.memory):
            changes.set(home, name, function)
    if hasattr(torch_musa.memory, "MUSAPluggableAllocator"):
        pluggable = torch_musa.memory.MUSAPluggableAllocator
        changes.add(torch_musa.memory, "CUDAPluggableAllocator", pluggable)


@patch(
    "torch.accelerator memory",
    "Its memory functions refuse torch_musa's allocator.",
    below=_accelerator.MEMORY_MENDED_IN,
)
def accelerator_memory(changes: Changes) -> None:
    for home in (torch.accelerator, getattr(torch.accelerator, "memory", None)):
        for name, twin in _accelerator.memory_overrides(home, torch_musa).items():
            changes.rebind(home, name, twin)
