"""Graphs."""

# ruff: noqa: F401

from .callables import make_graphed_callables
from .graphs import (
    MUSAGraph,
    graph,
    graph_pool_handle,
    is_current_stream_capturing,
    update_musa_graph_with_profile,
)
