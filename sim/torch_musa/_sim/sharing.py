"""Storages that are sent to other processes, in the eight values that torch passes around.

As in torch_musa, the sender's memory is not reused until each receiver has let go of it. For that,
each sending has a byte in a file, which the receiver clears.
"""

import contextlib
import functools
import itertools
import os
import tempfile
import weakref
from ctypes import c_char, c_void_p
from typing import Any

import torch
from torch import Tensor, UntypedStorage

from . import runtime
from .runtime import IpcHandle, musart, result_of

_HELD, _RELEASED = b"\1", b"\0"
_places = itertools.count()
_keepers: dict[int, Tensor] = {}


@functools.cache
def _counters() -> int:
    """conda-forge builds some Pythons without os.memfd_create."""
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def collect() -> None:
    for place in list(_keepers):
        if os.pread(_counters(), 1, place) == _RELEASED:
            _keepers.pop(place, None)


def send(storage: UntypedStorage) -> tuple[Any, ...]:
    if storage.device.type != "musa":
        raise RuntimeError(f"_share_musa_: only available on MUSA, but now {storage.device}")
    if hasattr(storage, "_received"):
        raise RuntimeError(
            "Attempted to send MUSA tensor received from another process; this is not currently "
            "supported. Consider cloning before sending."
        )
    index, address = storage.device.index, storage.data_ptr()
    if not address:
        return index, None, storage.nbytes(), 0, None, 0, None, None
    collect()
    with torch.musa.device(index):
        handle = IpcHandle.given_by(musart.musaIpcGetMemHandle, c_void_p(address))
        ready = torch.musa.Event(interprocess=True)
        ready.record()
    place = next(_places)
    os.pwrite(_counters(), _HELD, place)
    _keepers[place] = torch.ops._musa_sim.keeper_of(storage)
    weakref.finalize(storage, collect)
    counters = f"{os.getpid()} {_counters()} {os.fstat(_counters()).st_ino}".encode()
    offset = address - musart.ada_sim_allocation_start(c_void_p(address))
    return index, handle, storage.nbytes(), offset, counters, place, ready.ipc_handle(), True


def release(counters: bytes, place: int, device: Any = None) -> None:
    """The sender may have ended, and another process may have its number by now."""
    process, file, inode = map(int, counters.split())
    path = f"/proc/{process}/fd/{file}"
    with contextlib.suppress(OSError):
        if os.stat(path).st_ino == inode:
            with open(path, "r+b") as theirs:
                os.pwrite(theirs.fileno(), _RELEASED, place)


def _close(process: int, address: int, counters: bytes, place: int) -> None:
    if process == os.getpid():  # and not a forked child
        if musart.musaIpcCloseMemHandle(c_void_p(address)):
            musart.musaGetLastError()
        release(counters, place)


def receive(
    index: int,
    handle: bytes,
    size: int,
    offset: int,
    counters: bytes,
    place: int,
    event: bytes,
    must_wait: bool,
) -> UntypedStorage:
    with torch.musa.device(index):
        if must_wait:
            torch.musa.Event.from_ipc_handle(index, event).wait()
        opening = IpcHandle.of(handle), runtime.IPC_LAZY_PEER_ACCESS
        address = result_of(musart.musaIpcOpenMemHandle, c_void_p, *opening)
    device = torch.device("musa", index)
    storage = torch._C._construct_storage_from_data_pointer(address + offset, device, size)
    storage._received = True
    # On torch 2.9 the Python object outlives the memory, while torch's cache has a weak reference.
    token = (c_char * 1)()
    torch.ops._musa_sim.hold_with(storage, torch.frombuffer(token, dtype=torch.uint8))
    weakref.finalize(token, _close, os.getpid(), address, counters, place)
    return storage
