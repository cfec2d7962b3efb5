"""Builds and loads the operators that come with torchada, when one is first needed."""

import os
import threading
import warnings
import zlib
from pathlib import Path
from types import ModuleType

from _torchada import host

from ._C import version
from ._platform import is_musa_platform

SOURCES = Path(__file__).parent / "csrc"
_NAME = "torchada_cpp_ops"

_lock = threading.RLock()
_module: ModuleType | None = None
_tried = False


def _build() -> ModuleType:
    from torch.utils.cpp_extension import _get_build_directory

    from .utils import _jit

    verbose = host.is_on("TORCHADA_CPP_OPS_VERBOSE")
    # Environments share torch's folder of extensions, and must not rebuild one another's.
    folder = Path(_get_build_directory(_NAME, verbose), f"{zlib.crc32(os.fsencode(SOURCES)):08x}")
    return _jit.compile_and_load(
        _NAME,
        sorted(str(path) for path in SOURCES.iterdir() if path.suffix in (".cpp", ".cu", ".mu")),
        extra_cflags=["-O2", f"-DTORCHADA_VERSION={version}"],
        extra_cuda_cflags=["-O2"],
        extra_sycl_cflags=None,
        extra_ldflags=None,
        extra_include_paths=[os.fspath(SOURCES)],
        build_directory=folder,
        verbose=verbose,
        with_cuda=True,
        with_sycl=False,
        is_python_module=True,
        is_standalone=False,
    )


def load_cpp_ops(force_reload: bool = False) -> ModuleType | None:
    """Returns the extension, built if need be; or None, off MUSA.

    If the build fails it warns and returns None, and tries again only under `force_reload`.
    """
    global _module, _tried
    with _lock:
        if (force_reload or not _tried) and is_musa_platform():
            try:
                _module = _build()
            except (RuntimeError, OSError, ImportError) as error:
                warnings.warn(f"torchada's C++ operators are not available: {error}", stacklevel=2)
            _tried = True
        return _module


def is_loaded() -> bool:
    return _module is not None


def get_module() -> ModuleType | None:
    """The extension if it is loaded. This builds nothing."""
    return _module


def get_version() -> str | None:
    return _module.get_version() if _module else None
