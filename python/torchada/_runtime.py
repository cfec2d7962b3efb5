"""The names of the MUSA libraries and their functions, for code that looks them up at run time."""

import os
import re
from types import ModuleType
from typing import Any

from . import _C

PREFIX_MAPPINGS = {
    "musart": ("cuda", "musa"),
    "mccl": ("nccl", "mccl"),
    "mublas": ("cublas", "mublas"),
    "murand": ("curand", "murand"),
}

# libcuda and NVML are left out: programs open those to ask whether the machine is NVIDIA's.
_OPENED = "cudart nccl cublas cublasLt curand cufft cusparse cusolver cudnn nvrtc nvjpeg"
_LIBRARIES = {name: _C.library_on_musa(name) for name in _OPENED.split()}
_ALIASES = {"musa_runtime": "musart", "mublaslt": "mublas"}


def _stem(path: object) -> str:
    """The "musart" in /usr/local/musa/lib/libmusart.so.4."""
    is_path = isinstance(path, str | bytes | os.PathLike)
    name = os.path.basename(os.fsdecode(path)) if is_path else ""  # type: ignore[arg-type]
    return re.split(r"[.-]", name.removeprefix("lib"))[0]


def musa_library_for(path: object) -> str | None:
    """The file name of the MUSA library that stands for a CUDA one."""
    stem = _LIBRARIES.get(_stem(path))
    return stem and f"lib{stem}.so"


def detect_musa_library_type(path: object) -> str:
    """Such as "musart" or "mccl"; "musa" for the driver; "unknown" for any other library."""
    stem = _stem(path).lower()
    stem = _ALIASES.get(stem, stem)
    return stem if stem == "musa" or stem in _LIBRARIES.values() else "unknown"


def is_musa_runtime_library_path(path: object) -> bool:
    return detect_musa_library_type(path) != "unknown"


def translate_prefix_name(name: str, old: str, new: str) -> str:
    return new + name[len(old) :] if name.startswith(old) else name


def translate_runtime_symbol_name(name: str, library_type: str) -> str:
    """The name table decides. A name that is newer than the table changes its prefix."""
    if library_type == "unknown":
        return name
    prefixes = PREFIX_MAPPINGS.get(library_type, ("", ""))
    return _C.map_name(name) or translate_prefix_name(name, *prefixes)


def cuda_to_musa_name(name: str) -> str:
    return translate_prefix_name(name, *PREFIX_MAPPINGS["musart"])


def nccl_to_mccl_name(name: str) -> str:
    return translate_prefix_name(name, *PREFIX_MAPPINGS["mccl"])


def cublas_to_mublas_name(name: str) -> str:
    return translate_prefix_name(name, *PREFIX_MAPPINGS["mublas"])


def curand_to_murand_name(name: str) -> str:
    return translate_prefix_name(name, *PREFIX_MAPPINGS["murand"])


def cudart_view(musart: Any) -> ModuleType:
    """torch_musa's runtime bindings, under their CUDA names as well as their own."""
    view = ModuleType("torch.cuda.cudart()")
    for name in dir(musart):
        if not name.startswith("_"):
            cuda_name = translate_prefix_name(name, "musa", "cuda")
            setattr(view, name, getattr(musart, name))
            if translate_runtime_symbol_name(cuda_name, "musart") == name:
                setattr(view, cuda_name, getattr(musart, name))
    return view
