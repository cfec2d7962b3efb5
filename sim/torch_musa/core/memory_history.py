"""The part of torch.musa.memory that records and shows what the allocator did."""

import pickle
import sys
from pathlib import Path
from typing import Any

from torch.cuda import _memory_viz

from .._sim import settings, snapshots
from ..version import _since
from ._lazy_init import _lazy_init
from ._utils import DeviceUnion
from .device import device_count

_LATER_OPTIONS = {
    *["clear_history", "compile_context", "global_record_annotations"] * _since("2.9.1"),
    *["skip_actions"] * _since("2.11.0.post2"),
}
_skipped: list[str] = []


def _start(entries: int, with_stacks: bool, options: dict[str, Any]) -> None:
    for name in options.keys() - _LATER_OPTIONS:
        raise TypeError(f"_record_memory_history() got an unexpected keyword argument {name!r}")
    if options.get("clear_history"):
        snapshots.record(0, False)
    _skipped[:] = options.get("skip_actions") or ()
    snapshots.record(entries, with_stacks)


def _record_by_switch(
    enabled: bool,
    record_context: bool = True,
    trace_alloc_max_entries: int = 1,
    trace_alloc_record_context: bool = False,
    device: DeviceUnion = None,
    record_context_cpp: bool = False,
    **options: Any,
) -> None:
    _start(trace_alloc_max_entries * enabled, enabled and record_context, options)


def _record_by_name(
    enabled: str | None,
    context: str | None = "all",
    stacks: str = "all",
    max_entries: int = sys.maxsize,
    device: DeviceUnion = None,
    **options: Any,
) -> None:
    for name, value, known in (
        ("enabled", enabled, ("state", "all", None)),
        ("context", context, ("state", "alloc", "all", None)),
        ("stacks", stacks, ("python", "all")),
    ):
        if value not in known:
            raise RuntimeError(f"expected {name} to be one of {known}, not {value!r}")
    _start(max_entries if enabled == "all" else 0, bool(enabled and context), options)


def _record_memory_history(enabled: Any = "all", *args: Any, **kwargs: Any) -> None:
    (_record_by_switch if isinstance(enabled, bool) else _record_by_name)(enabled, *args, **kwargs)


def _snapshot(device: DeviceUnion = None) -> dict[str, Any]:
    _lazy_init()
    traces = snapshots.traces(device_count())
    return {
        "segments": snapshots.segments(),
        "device_traces": [[e for e in trace if e["action"] not in _skipped] for trace in traces],
        "allocator_settings": {"PYTORCH_MUSA_ALLOC_CONF": settings.current},
        "external_annotations": [],
    }


def _dump_snapshot(filename: str = "dump_snapshot.pickle") -> None:
    Path(filename).write_bytes(pickle.dumps(_snapshot()))


def _save_segment_usage(filename: str = "output.svg", snapshot: Any = None) -> None:
    Path(filename).write_text(_memory_viz.segments(_snapshot() if snapshot is None else snapshot))


def _save_memory_usage(filename: str = "output.svg", snapshot: Any = None) -> None:
    Path(filename).write_text(_memory_viz.memory(_snapshot() if snapshot is None else snapshot))


def _segments_of(
    mempool_id: tuple[int, int] | None = None, include_traces: bool = True
) -> list[dict[str, Any]]:
    everything = mempool_id in (None, (0, 0))
    return [s for s in snapshots.segments() if everything or s["segment_pool_id"] == mempool_id]


def _all_segments() -> list[dict[str, Any]]:
    return _segments_of()


memory_snapshot: Any = _segments_of if _since("2.9.1.post1") else _all_segments
