"""Tells a test whether compiled kernels ran."""

from ctypes import c_uint64

from .runtime import musart

musart.ada_sim_launch_count.restype = c_uint64


def count() -> int:
    """How many kernels that mcc compiled have run in this process."""
    return musart.ada_sim_launch_count()
