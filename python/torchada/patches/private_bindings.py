"""torch._C._cuda_*, which a torch without CUDA lacks, and frameworks call directly."""

import functools
import sys
from typing import Any

import torch

import torch_musa

from .by_caller import caller_is_told_cuda
from .changes import Changes
from .idle import idle, nothing
from .registry import patch

# For a release that has no twin: the name in torch.cuda that does the same.
_PUBLIC_TWINS = {
    "_cuda_canDeviceAccessPeer": "can_device_access_peer",
    "_cuda_emptyCache": "empty_cache",
    "_cuda_getAllocatorBackend": "get_allocator_backend",
    "_cuda_get_sync_debug_mode": "get_sync_debug_mode",
    "_cuda_ipc_collect": "ipc_collect",
    "_cuda_memoryStats": "memory_stats_as_nested_dict",
    "_cuda_resetAccumulatedMemoryStats": "reset_accumulated_memory_stats",
    "_cuda_resetPeakMemoryStats": "reset_peak_memory_stats",
    "_cuda_setMemoryFraction": "set_per_process_memory_fraction",
    "_cuda_set_sync_debug_mode": "set_sync_debug_mode",
    "_cuda_synchronize": "synchronize",
}
# These only free or tune what belongs to NVIDIA's libraries.
_IDLE = (
    "_cuda_clearCublasWorkspaces",
    "_cuda_resetCublasLtWorkspaceSize",
    "_cuda_resetCublasWorkspaceSize",
    "_cuda_set_cudnn_benchmark_limit",
)


@functools.cache
def _counterpart(name: str) -> Any:
    twin = name.replace("cuda", "musa").replace("CUDA", "MUSA").replace("Cublas", "Mublas")
    if hasattr(torch_musa._MUSAC, twin):
        return getattr(torch_musa._MUSAC, twin)
    if name in _PUBLIC_TWINS:
        return getattr(torch.cuda, _PUBLIC_TWINS[name])
    if name in _IDLE:
        return idle(f"torch._C.{name}")
    raise AttributeError(
        f"torchada: torch._C.{name} has no counterpart in torch_musa {torch_musa.__version__}"
    )


def _is_hidden(name: str, asker: str) -> bool:
    """torch looks for these to learn whether it has CUDA, and others look for the first of them."""
    if name == "_cuda_getDeviceCount":
        return not caller_is_told_cuda()
    return asker.partition(".")[0] in ("torch", "torch_musa")


def _look_up(name: str) -> Any:
    asker = str(sys._getframe(1).f_globals.get("__name__"))
    if not name.startswith("_cuda_"):
        raise AttributeError(f"module 'torch._C' has no attribute {name!r}")
    if _is_hidden(name, asker):
        raise AttributeError(f"torchada: torch._C.{name} needs CUDA, and this machine has MUSA")
    return _counterpart(name)


@patch("torch._C", "Its private CUDA bindings are torch_musa's, for all but torch itself.")
def private_bindings(changes: Changes) -> None:
    changes.set(torch._C, "__getattr__", _look_up)
    # torch.cuda has put classes that only raise in the place of a few.
    for name in ("_cuda_isCurrentStreamCapturing", "_cuda_CUDAAllocator"):
        changes.set(torch._C, name, _counterpart(name))
    # torch itself needs the rest.
    for name, twin in (
        ("_cuda_getCurrentRawStream", "_musa_getCurrentRawStream"),
        ("_cuda_CUDAAllocator_AllocatorState", "_musa_MUSAAllocator_AllocatorState"),
        ("_storage_Use_Count", "_storage_Use_Count"),
    ):
        if hasattr(torch_musa._MUSAC, twin):
            changes.set(torch._C, name, getattr(torch_musa._MUSAC, twin))
    # Inductor imports these two once is_built() is True, even if it makes no graph.
    changes.add(torch._C, "_set_cached_tensors_enabled", nothing)
    changes.add(torch._C, "_cuda_CUDAAllocator_AllocatorState", type("AllocatorState", (), {}))
