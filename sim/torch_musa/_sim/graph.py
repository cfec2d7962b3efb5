"""The graph class of torch_musa's C extension. Its runtime calls are in csrc/core/graph.c."""

import os
import sys
import warnings
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_void_p

import torch

from ..version import _since
from . import pools, runtime
from .pools import PoolHandle, core
from .runtime import check, musart, result_of

_MODES = ("global", "thread_local", "relaxed")
_OLD = not _since("2.9.1.post1")
_debugging = False

_State = runtime.structure("ada_core_graph")


def _current_stream() -> int | None:
    return runtime.core.ada_core_current_stream(result_of(musart.musaGetDevice, c_int))


def is_capturing() -> bool:
    stream = c_void_p(_current_stream())
    return bool(result_of(lambda status: musart.musaStreamIsCapturing(stream, status), c_int))


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)


def _warn_on(error: int) -> None:
    try:
        check(error)
    except RuntimeError as failure:
        warnings.warn(str(failure), stacklevel=2)


class _MUSAGraph:
    def __init__(self, keep_graph: bool = False) -> None:
        self._state = _State()
        self._self = byref(self._state)
        self._recording = self._captured = False
        self._keeps = keep_graph

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit the modules may be gone, and a forked child has no device.
        if not is_finalizing() and not musart.musaGetDeviceCount(byref(c_int())):
            _MUSAGraph.reset(self)

    def capture_begin(self, pool: PoolHandle | None, capture_error_mode: str) -> None:
        state = self._state
        _require(capture_error_mode in _MODES, f"Unknown capture error mode {capture_error_mode}")
        _require(not self._captured, "This MUSAGraph instance already owns a captured graph.")
        _require(not is_capturing(), "Cannot register the state during capturing stage.")
        _require(_current_stream(), "MUSA graphs must be captured on a non-default stream.")
        state.stream, state.device = _current_stream(), result_of(musart.musaGetDevice, c_int)
        state.pool[:] = pool or pools.new_pool_id(by_user=False)
        check(core.ada_core_graph_begin(self._self, _MODES.index(capture_error_mode)))
        self._recording = True

    def capture_end(self) -> None:
        same_stream = _current_stream() == self._state.stream
        _require(same_stream, "Capture must end on the same stream it began on.")
        check(core.ada_core_graph_end(self._self))
        self._recording = False
        if _OLD:
            check(core.ada_core_graph_instantiate(self._self))
        self._captured = True
        if not result_of(core.ada_core_graph_count_nodes, c_size_t, self._self):
            warnings.warn("The MUSA Graph is empty.", stacklevel=2)
        if not (_OLD or self._keeps):
            check(core.ada_core_graph_instantiate(self._self))

    def reinstantiate_graph(self) -> None:
        _require(self._captured and self._state.graph, "The graph has not been captured.")
        if self._state.executable:
            _warn_on(core.ada_core_graph_destroy_executable(self._self))
        check(core.ada_core_graph_instantiate(self._self))

    def replay(self) -> None:
        if not self._captured:
            raise RuntimeError("Called MUSAGraph::replay without a preceding successful capture.")
        if self._keeps and not self._state.executable:
            self.instantiate()
        if error := core.ada_core_graph_replay(self._self):
            check(error)

    def reset(self) -> None:
        state = self._state
        pool = state.pool[0], state.pool[1]
        if self._recording:
            # The allocator must not go on asking a dead graph about its capture.
            pools.end(state.device, pool)
        if self._captured and not _OLD:
            pools.release(state.device, pool)
        if state.graph:
            _warn_on(core.ada_core_graph_destroy(self._self))
        if state.executable:
            _warn_on(core.ada_core_graph_destroy_executable(self._self))
        state.graph = None
        self._recording = self._captured = False

    def pool(self) -> PoolHandle:
        _require(self._captured, "Called MUSAGraph::pool() without a preceding successful capture.")
        return self._state.pool[0], self._state.pool[1]

    def enable_debug_mode(self) -> None:
        global _debugging
        _debugging = True

    def debug_dump(self, debug_path: str) -> None:
        """Destroys the graph that it prints, unless it is kept. 2.7.1 holds on to the handle."""
        if not (_debugging or self._keeps):
            warnings.warn("MUSA Graphs debug not enabled", stacklevel=2)
        elif self._state.graph:
            _warn_on(core.ada_core_graph_print(self._self, os.fsencode(debug_path)))
            if not self._keeps:
                check(core.ada_core_graph_destroy(self._self))
            if not (_OLD or self._keeps):
                self._state.graph = None

    if not _OLD:

        def instantiate(self) -> None:
            _require(self._captured, "capture_end() must come before instantiate().")
            if self._state.executable:
                _require(self._keeps, "instantiate() is only for a graph with keep_graph=True.")
                check(core.ada_core_graph_destroy_executable(self._self))
            check(core.ada_core_graph_instantiate(self._self))

        def register_generator_state(self, generator: torch.Generator) -> None:
            torch.ops._musa_sim.allow_capture(generator)

        def raw_musa_graph(self) -> int:
            _require(self._keeps and self._state.graph, "It needs keep_graph=True, and a capture.")
            return self._state.graph

        def raw_musa_graph_exec(self) -> int:
            _require(self._state.executable, "The graph has not been instantiated.")
            return self._state.executable
