"""Runs PyTorch code written for CUDA on Moore Threads GPUs. Importing it is all that it takes.

On an NVIDIA or CPU host the import changes nothing.
"""

from ._C import version as __version__
from ._errors import TorchadaError
from ._platform import (
    Platform,
    detect_platform,
    is_cpu_platform,
    is_cuda_platform,
    is_musa_platform,
)
from .patches import apply_patches, is_patched, list_patches, undo_patches

__all__ = [
    "Platform",
    "TorchadaError",
    "__version__",
    "apply_patches",
    "detect_platform",
    "is_cpu_platform",
    "is_cuda_platform",
    "is_musa_platform",
    "is_patched",
    "list_patches",
    "undo_patches",
]

apply_patches()
