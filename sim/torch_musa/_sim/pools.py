"""The memory pools of torch_musa's C extension."""

import ctypes
import itertools
import threading
import weakref
from ctypes import c_int, c_size_t
from typing import Any

from .runtime import PACKAGE, check, musart, result_of, structure

# These calls may wait for a lock whose holder wants the GIL, so they let go of it.
core = ctypes.CDLL(str(PACKAGE / "lib/libmusa_python.so"))

PoolHandle = tuple[int, int]
_ILLEGAL_STATE = 401
_MEASURES = ("allocation", "allocated_bytes", "requested_bytes", "segment", "reserved_bytes")
_serials = itertools.count(1)
_active = threading.local()

_PoolId = structure("ada_core_pool_id")
_Source = structure("ada_core_source")


class _musa_MUSAAllocator:
    def __init__(self, allocate: Any = None, release: Any = None) -> None:
        self._source = _Source(allocate, release)


core.ada_core_get_stats.restype = structure("ada_core_stats")
core.ada_core_get_limit.restype = c_size_t
core.ada_core_set_limit.argtypes = [c_int, c_size_t]


def memory_stats(device: int) -> dict[str, Any]:
    raw = core.ada_core_get_stats(device)
    stats: dict[str, Any] = {"num_alloc_retries": raw.retries, "num_ooms": raw.failures}
    figures = iter(raw.of)
    for measure in _MEASURES:
        stats[measure] = {
            pool: {name: next(figures) for name in ("current", "peak", "allocated", "freed")}
            for pool in ("all", "small_pool", "large_pool")
        }
    # Blocks are never split, and no stream holds on to a freed one.
    unused = {pool: dict.fromkeys(row, 0) for pool, row in stats["segment"].items()}
    stats |= {"active": stats["allocation"], "active_bytes": stats["allocated_bytes"]}
    return stats | {"inactive_split": unused, "inactive_split_bytes": unused}


def new_pool_id(by_user: bool = True) -> PoolHandle:
    return (0, next(_serials)) if by_user else (next(_serials), 0)


def _call(function: Any, complaint: str, device: int, pool: PoolHandle, *rest: Any) -> None:
    if not 0 <= device < result_of(musart.musaGetDeviceCount, c_int):
        raise RuntimeError(f"Invalid device argument {device}")
    error = function(device, _PoolId(*pool), *rest)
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
    core.ada_core_set_source(pool.allocator._source if pool and pool.allocator else _Source())


class _MemPoolContext:
    """Makes a pool this thread's active one, for as long as it lives."""

    def __init__(self, pool: _MemPool) -> None:
        weakref.finalize(self, _activate, self.activate_pool())
        _activate(pool)

    @staticmethod
    def activate_pool() -> _MemPool | None:
        return getattr(_active, "pool", None)
