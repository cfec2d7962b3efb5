"""Dynamo knows CUDA's classes and functions by identity, and may have listed the old ones."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

import torch_musa

from .by_caller import caller_has
from .changes import Changes
from .identity import CudaDeviceProperties
from .registry import patch

# These are constant for a process, and as torch.cuda's they would otherwise end the graph.
_CONSTANT = ("device_count", "get_device_capability", "get_device_name", "is_bf16_supported")


def _forget_torch_objects() -> None:
    variables = torch._dynamo.variables
    torch._dynamo.trace_rules.get_torch_obj_rule_map.cache_clear()
    variables.TorchInGraphFunctionVariable._get_handlers.cache_clear()
    variables.UserDefinedClassVariable._in_graph_classes.cache_clear()


def _fold_the_same_functions(changes: Changes) -> None:
    """Dynamo calls some functions while it traces."""
    tables = torch._dynamo.variables.torch
    for table in (tables.constant_fold_functions, tables.constant_fold_functions_need_guards):
        for function in list(table):
            if getattr(function, "__module__", None) == "torch.cuda":
                changes.set_item(table, getattr(torch.cuda, function.__name__), None)
    for name in _CONSTANT:
        function = getattr(torch.cuda, name)
        for each in (function, getattr(function, "__wrapped__", function)):  # under lru_cache
            changes.set_item(tables.constant_fold_functions, each, None)
    constants = torch._dynamo.utils.common_constant_types
    for kind in {torch_musa._MUSAC._MusaDeviceProperties, CudaDeviceProperties} - constants:
        constants.add(kind)
        changes.on_undo(functools.partial(constants.discard, kind))


def _list_the_same_classes(changes: Changes) -> None:
    """Each of these tables is new in some release of torch."""
    contexts = torch._dynamo.variables.ctx_manager
    device = contexts.CUDADeviceVariable
    if hasattr(contexts, "_device_context_manager_map"):
        changes.set_item(contexts._device_context_manager_map, torch.cuda.device, device)
        changes.set(device, "_exchange_fn", staticmethod(torch.cuda._exchange_device))
        changes.set(device, "_maybe_exchange_fn", staticmethod(torch.cuda._maybe_exchange_device))
        changes.set(device, "_get_device_index_fn", staticmethod(torch.cuda._get_device_index))
    managers = torch._dynamo.variables.torch.supported_ctx_manager_classes
    if any(getattr(each, "__name__", None) == "use_mem_pool" for each in managers):
        manager = torch.cuda.use_mem_pool
        for each in (manager, getattr(manager, "__wrapped__", manager)):
            changes.set_item(managers, each, None)
    streams = getattr(torch._dynamo.variables, "streams", None)
    if streams and (stream := getattr(streams, "CudaStreamVariable", None)):
        changes.set(stream, "_cpython_type", torch.cuda.Stream)
        changes.set_item(streams._stream_fn_to_variable_cls, torch.cuda.current_stream, stream)


@patch("Dynamo's tables", "They list torch.cuda's objects as they are now.", after="torch._dynamo")
def tables(changes: Changes) -> None:
    changes.on_undo(_forget_torch_objects)
    _fold_the_same_functions(changes)
    _list_the_same_classes(changes)
    rules = torch._dynamo.trace_rules.torch_name_rule_map
    name = f"{caller_has.__module__}.{caller_has.__name__}"
    rules.append(ours := {name: torch._dynamo.variables.TorchInGraphFunctionVariable})
    changes.on_undo(functools.partial(rules.remove, ours))
    _forget_torch_objects()


@contextlib.contextmanager
def _card_state_kept() -> Iterator[None]:
    if not torch_musa.is_initialized() or torch_musa.is_current_stream_capturing():
        yield
        return
    with _disable_current_modes(), torch._C._DisableFuncTorch(), torch._C.DisableTorchFunction():
        card, state = torch_musa.current_device(), torch_musa.get_rng_state()
    try:
        yield
    finally:
        with (
            _disable_current_modes(),
            torch._C._DisableFuncTorch(),
            torch._C.DisableTorchFunction(),
        ):
            torch_musa.set_rng_state(state, card)


@contextlib.contextmanager
def _preserve_rng_state(original: Callable[[], Any]) -> Iterator[None]:
    with _card_state_kept(), original():
        yield


def _compile(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    with _card_state_kept():
        return original(*args, **kwargs)


@patch(
    "Dynamo's random state",
    "Compiling may draw random numbers, and torch puts back only CUDA's generator.",
    after="torch._dynamo",
)
def random_state(changes: Changes) -> None:
    changes.intercept(torch._dynamo.utils.preserve_rng_state, _preserve_rng_state)
    changes.wrap(torch._dynamo.convert_frame, "_compile", _compile)
