"""ctypes: CUDA's libraries and functions, looked up by name at run time."""

import ctypes
import functools
import os
from collections.abc import Callable
from typing import Any

from _torchada import host

from .. import _C, _runtime
from .changes import Changes
from .registry import patch

_OURS = os.path.join(host.PACKAGE, "toolkit", "runtime", "libcudart.so")


def _places(library: str) -> list[str]:
    home = os.environ.get("MUSA_HOME") or os.environ.get("MUSA_PATH") or "/usr/local/musa"
    return [library, *(os.path.join(home, folder, library) for folder in ("lib", "lib64"))]


def _open(original: Callable[..., None], self: Any, name: Any, *args: Any, **kwargs: Any) -> None:
    library = _runtime.musa_library_for(name)
    # Whoever names a file that exists wants that file: CUDA wheels preload their libraries so.
    if library is None or (os.path.dirname(name) and os.path.exists(name)):
        original(self, name, *args, **kwargs)
        _C.redirect_rescan()
        return
    errors = []
    for place in _places(library):
        try:
            return original(self, place, *args, **kwargs)
        except OSError as error:
            errors.append(str(error))
    raise OSError(f"{os.fsdecode(name)} stands for {library} on MUSA: {'; '.join(errors)}")


@functools.cache
def _ours() -> ctypes.CDLL:
    """The library of src/runtime, whose functions take CUDA's own structs and enums."""
    library = ctypes.CDLL(_OURS)
    library.torchada_blas_function.restype = ctypes.c_void_p
    return library


def _find(library: Any, name: Any, find_musas: Callable[[Any], Any]) -> Any:
    """The function for a name of CUDA's, or None for any other name."""
    kind = _runtime.detect_musa_library_type(vars(library).get("_name"))
    musa_name = (
        _runtime.translate_runtime_symbol_name(name, kind) if isinstance(name, str) else name
    )
    if musa_name == name:
        return None
    if kind == "musart" and _ours().torchada_converts(name.encode()):
        address = ctypes.cast(getattr(_ours(), name), ctypes.c_void_p).value
    elif name.startswith(("cublas", "cusolverDn")):
        address = _ours().torchada_blas_function(name.encode())
    else:
        return find_musas(musa_name)
    if not address:
        raise AttributeError(f"{name} cannot be converted to MUSA's {musa_name}")
    function = library._FuncPtr(address)
    function.__name__ = name
    return function


def _get_attribute(original: Callable[..., Any], self: Any, name: str) -> Any:
    """Unless it is converted, both spellings give one object, and so share their argtypes."""
    function = _find(self, name, functools.partial(getattr, self))
    return original(self, name) if function is None else vars(self).setdefault(name, function)


def _get_item(original: Callable[..., Any], self: Any, name: Any) -> Any:
    function = _find(self, name, functools.partial(original, self))
    return original(self, name) if function is None else function


@patch("ctypes", "libcudart.so and the like open MUSA's libraries, which take CUDA's names.")
def libraries(changes: Changes) -> None:
    changes.wrap(ctypes.CDLL, "__init__", _open)
    changes.wrap(ctypes.CDLL, "__getattr__", _get_attribute)
    changes.wrap(ctypes.CDLL, "__getitem__", _get_item)
