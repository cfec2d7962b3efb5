"""The memory pools of torch_musa's C extension."""

import ctypes
import itertools
import threading
import weakref
from ctypes import Structure, c_int, c_int64, c_size_t, c_ulonglong, c_void_p
from typing import Any

from .runtime import PACKAGE, check, musart, result_of

# These calls may wait for a lock whose holder wants the GIL, so they let go of it.
core = ctypes.CDLL(str(PACKAGE / "lib/libmusa_python.so"))

PoolHandle = tuple[int, int]
_ILLEGAL_STATE = 401
_MEASURES = ("allocation", "allocated_bytes", "requested_bytes", "segment", "reserved_bytes")
_serials = itertools.count(1)
_active = threading.local()


class PoolId(Structure):
    _fields_ = (("first", c_ulonglong), ("second", c_ulonglong))


class _musa_MUSAAllocator(Structure):
    _fields_ = (("_allocate", c_void_p), ("_release", c_void_p))


class _Stats(Structure):
    _fields_ = (("of", c_int64 * 4 * 3 * 5), ("retries", c_int64), ("failures", c_int64))


core.ada_core_get_stats.restype = _Stats
core.ada_core_get_limit.restype = c_size_t
core.ada_core_set_limit.argtypes = [c_int, c_size_t]


def memory_stats(device: int) -> dict[str, Any]:
    raw = core.ada_core_get_stats(device)
    stats: dict[str, Any] = {"num_alloc_retries": raw.retries, "num_ooms": raw.failures}
    for measure, pools in zip(_MEASURES, raw.of, strict=True):
        stats[measure] = {
            pool: dict(zip(("current", "peak", "allocated", "freed"), figures, strict=True))
            for pool, figures in zip(("all", "small_pool", "large_pool"), pools, strict=True)
        }
    # Blocks are never split, and no stream holds on to a freed one.
    unused = {pool: dict.fromkeys(figures, 0) for pool, figures in stats["segment"].items()}
    stats |= {"active": stats["allocation"], "active_bytes": stats["allocated_bytes"]}
    return stats | {"inactive_split": unused, "inactive_split_bytes": unused}


def new_pool_id(by_user: bool = True) -> PoolHandle:
    return (0, next(_serials)) if by_user else (next(_serials), 0)


def _call(function: Any, complaint: str, device: int, pool: PoolHandle, *rest: Any) -> None:
    if not 0 <= device < result_of(musart.musaGetDeviceCount, c_int):
        raise RuntimeError(f"Invalid device argument {device}")
    error = function(device, PoolId(*pool), *rest)
    if error == _ILLEGAL_STATE:
        raise RuntimeError(complaint)
    check(error)


def begin(device: int, pool: PoolHandle) -> None:
    _call(core.ada_core_pool_begin, "already recording to mempool_id", device, pool, None, None)


def begin_for_thread(device: int, pool: PoolHandle) -> None:
    _call(core.ada_core_pool_begin_thread, "already recording to mempool_id", device, pool)


def end(device: int, pool: PoolHandle) -> None:
    _call(core.ada_core_pool_end, "not currently recording to mempool_id", device, pool)


def release(device: int, pool: PoolHandle) -> None:
    _call(core.ada_core_pool_release, "mempool_id has no user to release it", device, pool)


class _MemPool:
    def __init__(self, allocator: _musa_MUSAAllocator | None, is_user_created: bool) -> None:
        self._id, self._allocator = new_pool_id(is_user_created), allocator

    @property
    def id(self) -> PoolHandle:
        return self._id

    @property
    def allocator(self) -> _musa_MUSAAllocator | None:
        return self._allocator


def _activate(pool: _MemPool | None) -> None:
    _active.pool = pool
    core.ada_core_set_source((pool and pool.allocator) or _musa_MUSAAllocator())


class _MemPoolContext:
    """Makes a pool this thread's active one, for as long as it lives."""

    def __init__(self, pool: _MemPool) -> None:
        weakref.finalize(self, _activate, self.activate_pool())
        _activate(pool)

    @staticmethod
    def activate_pool() -> _MemPool | None:
        return getattr(_active, "pool", None)
