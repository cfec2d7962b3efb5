"""Memory history and snapshots, in the form that torch's viewers read. A segment is one block."""

import atexit
import sys
import traceback
from ctypes import CFUNCTYPE, c_int, c_size_t, c_void_p
from typing import Any

from .pools import core
from .runtime import structure

_ACTIONS = ("alloc", "free_requested", "free_completed", "segment_alloc", "segment_free", "oom")
_LARGEST_SMALL = 1 << 20

Frame = tuple[str, int, str]
_numbers: dict[tuple[Frame, ...], int] = {(): 0}  # of each stack that was seen

_Entry = structure("ada_core_entry")


@CFUNCTYPE(c_int)
def _find_context() -> int:
    stack = traceback.walk_stack(sys._getframe().f_back)
    frames = tuple((frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack)
    return _numbers.setdefault(frames, len(_numbers))


core.ada_core_history_record.argtypes = [c_size_t, c_void_p]
for _function in (core.ada_core_blocks_copy, core.ada_core_history_copy):
    _function.argtypes, _function.restype = [c_void_p, c_size_t], c_size_t


def record(entries: int, with_stacks: bool) -> None:
    core.ada_core_history_record(entries, _find_context if with_stacks else None)


atexit.register(record, 0, False)


def _entries(copy: Any) -> list[Any]:
    room = copy(None, 0)
    entries = (_Entry * room)()
    return list(entries)[: copy(entries, room)]


def _stacks() -> list[list[dict[str, Any]]]:
    keys = ("filename", "line", "name")
    return [[dict(zip(keys, frame, strict=True)) for frame in stack] for stack in list(_numbers)]


def _block(address: int, size: int, requested: int, frames: Any) -> dict[str, Any]:
    state = "active_allocated" if requested else "inactive"
    return {"address": address, "size": size, "requested_size": requested} | {
        "state": state,
        "frames": frames,
    }


def _segment(entry: Any, frames: Any) -> dict[str, Any]:
    used, requested = (0, 0) if entry.action else (entry.allocated, entry.requested)
    blocks = [
        _block(entry.pointer, used, requested, frames),
        _block(entry.pointer + used, entry.reserved - used, 0, []),
    ]
    return {
        "device": entry.device,
        "address": entry.pointer,
        "total_size": entry.reserved,
        "allocated_size": used,
        "active_size": used,
        "requested_size": requested,
        "stream": entry.stream,
        "segment_type": "small" if entry.reserved <= _LARGEST_SMALL else "large",
        "segment_pool_id": tuple(entry.pool),
        "is_expandable": False,
        "frames": [],
        "blocks": [block for block in blocks if block["size"]],
    }


def segments() -> list[dict[str, Any]]:
    blocks = sorted(_entries(core.ada_core_blocks_copy), key=lambda entry: entry.pointer)
    stacks = _stacks()
    return [_segment(entry, stacks[entry.context]) for entry in blocks]


def traces(device_count: int) -> list[list[dict[str, Any]]]:
    found: list[list[dict[str, Any]]] = [[] for _ in range(device_count)]
    entries = _entries(core.ada_core_history_copy)
    stacks = _stacks()
    for entry in entries:
        action = _ACTIONS[entry.action]
        found[entry.device].append(
            {
                "action": action,
                "device_free" if action == "oom" else "addr": entry.pointer,
                "size": entry.reserved if action.startswith("segment") else entry.requested,
                "stream": entry.stream,
                "time_us": entry.microseconds,
                "frames": stacks[entry.context] if action in ("alloc", "oom") else [],
            }
        )
    return found
