"""Captures the work of a stream once, to replay it many times."""

import functools
import gc
import weakref
from typing import Any, ClassVar

import torch

from .. import _MUSAC
from .._sim.pools import PoolHandle
from ..core.stream import Stream
from ..version import _since


def is_current_stream_capturing() -> bool:
    return _MUSAC._musa_isCurrentStreamCapturing()


def graph_pool_handle() -> PoolHandle:
    return _MUSAC._graph_pool_handle()


def update_musa_graph_with_profile() -> None:
    for instance in MUSAGraph.get_latest_instance():
        instance.reinstantiate_graph()


class MUSAGraph(_MUSAC._MUSAGraph):
    _graph_instances: ClassVar["weakref.WeakSet[MUSAGraph]"] = weakref.WeakSet()

    if not _since("2.9.1.post1"):

        def __new__(cls) -> "MUSAGraph":
            return cls._make()

    else:

        def __new__(cls, keep_graph: bool = False) -> "MUSAGraph":  # type: ignore[misc]
            return cls._make()

    @classmethod
    def _make(cls) -> "MUSAGraph":
        self = super().__new__(cls)
        cls._graph_instances.add(self)
        return self

    def capture_begin(
        self, pool: PoolHandle | None = None, capture_error_mode: str = "global"
    ) -> None:
        super().capture_begin(pool, capture_error_mode)

    @classmethod
    def get_latest_instance(cls) -> list["MUSAGraph"]:
        return list(cls._graph_instances)


class graph:
    default_capture_stream: ClassVar[Stream | None] = None

    def __init__(
        self,
        musa_graph: MUSAGraph,
        pool: PoolHandle | None = None,
        stream: Stream | None = None,
        capture_error_mode: str = "global",
    ) -> None:
        kind = type(self)
        if kind.default_capture_stream is None:
            kind.default_capture_stream = Stream()
        self.musa_graph, self.capture_error_mode = musa_graph, capture_error_mode
        self.pool: tuple[PoolHandle] | tuple[()] = () if pool is None else (pool,)
        self.capture_stream = kind.default_capture_stream if stream is None else stream
        self.stream_ctx = torch.musa.stream(self.capture_stream)

    def __enter__(self) -> None:
        torch.musa.synchronize()
        if not _since("2.9.1.post1") or getattr(torch.compiler.config, "force_cudagraph_gc", False):
            gc.collect()
        torch.musa.empty_cache()
        self.stream_ctx.__enter__()
        self.musa_graph.capture_begin(self.pool[0] if self.pool else None, self.capture_error_mode)

    def __exit__(self, exc_type: Any, exc_value: Any, traceback: Any) -> None:
        """If the capture has failed, its stream stays the current one."""
        self.musa_graph.capture_end()
        self.stream_ctx.__exit__(exc_type, exc_value, traceback)


def _renew_graphs_when_profiling() -> None:
    """The real stack has this as a patch to torch."""
    profile = torch.profiler.profiler._KinetoProfile
    prepare = profile.prepare_trace

    @functools.wraps(prepare)
    def prepare_trace(self: Any) -> None:
        prepare(self)
        update_musa_graph_with_profile()

    profile.prepare_trace = prepare_trace


_renew_graphs_when_profiling()
