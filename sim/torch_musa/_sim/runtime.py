"""The simulator's two C libraries, through ctypes."""

import ctypes
from ctypes import c_char, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent
SDK = PACKAGE.parent / "sdk"

# No call blocks, so PyDLL saves dropping the GIL.
musart = ctypes.PyDLL(str(SDK / "lib/libmusart.so"), ctypes.RTLD_GLOBAL)
core = ctypes.PyDLL(str(PACKAGE / "lib/libmusa_core.so"))

NO_DEVICE = 100
EVENT_BLOCKING_SYNC = 1
EVENT_DISABLE_TIMING = 2

musart.musaGetErrorString.restype = c_char_p
musart.musaHostRegister.argtypes = [c_void_p, c_size_t, c_uint]
core.ada_core_current_stream.restype = c_void_p
core.ada_core_set_stream.argtypes = [c_int, c_void_p]
core.ada_core_set_limit.argtypes = [c_int, c_size_t]


class DeviceProp(ctypes.Structure):
    """musaDeviceProp, under the names that torch_musa gives its fields."""

    _fields_ = (
        ("_name", c_char * 256),
        ("total_memory", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("multi_processor_count", c_int),
        ("_warp_size", c_int),
        ("is_integrated", c_int),
        ("is_multi_gpu_board", c_int),
        ("_shared_memory_limits", c_size_t * 3),
        ("_launch_limits", c_int * 8),
    )


def check(error: int) -> None:
    if error:
        musart.musaGetLastError()
        raise RuntimeError(f"MUSA error: {musart.musaGetErrorString(error).decode()}")


def result_of(function: Any, kind: Any, *arguments: Any) -> Any:
    """Calls a function whose first parameter receives its result."""
    result = kind()
    check(function(ctypes.byref(result), *arguments))
    return result.value
