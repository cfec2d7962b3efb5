"""torch.compile. Dynamo answers questions about devices itself, and must agree with eager code."""

import functools
import hashlib
import sys
from collections.abc import Callable
from typing import Any

import torch

from .. import _C
from .availability import available_to
from .changes import Changes
from .registry import patch

_FLEX = "torch.nn.attention.flex_attention"


def _constant(value: Any) -> Any:
    return torch._dynamo.variables.ConstantVariable.create(value)


def _is_cuda(original: Callable[..., Any], tensor: Any, tx: Any) -> Any:
    on_musa = tensor.device is not None and tensor.device.type == "musa"
    return _constant(True) if on_musa else original(tensor, tx)


def _tensor_method(
    original: Callable[..., Any], tensor: Any, tx: Any, name: str, args: Any, kwargs: Any
) -> Any:
    if name != "type":
        return original(tensor, tx, name, args, kwargs)
    wanted = args[0].as_python_constant() if args and args[0].is_python_constant() else None
    if isinstance(wanted, type):  # a graph can hold a tensor type only by name
        kind = wanted.__name__.rpartition(".")[2]
        if wanted is getattr(torch.musa, kind, None):
            args = [_constant(f"torch.cuda.{kind}"), *args[1:]]
    result = original(tensor, tx, name, args, kwargs)
    if not (args or kwargs) and result.is_python_constant() and _C.hears_cuda(tx.f_globals):
        return _constant(result.as_python_constant().replace("torch.musa.", "torch.cuda."))
    return result


def _constant_attribute(original: Callable[..., Any], constant: Any, tx: Any, name: str) -> Any:
    is_type = name == "type" and isinstance(constant.value, torch.device)
    if is_type and constant.value.type == "musa" and _C.hears_cuda(tx.f_globals):
        return _constant("cuda")
    return original(constant, tx, name)


def _torch_function(
    original: Callable[..., Any], function: Any, tx: Any, *args: Any, **kwargs: Any
) -> Any:
    if function.value is torch.cuda.is_available:
        forced = function.value is torch.musa.is_available
        return _constant(function.value() if forced else available_to(tx.f_globals))
    return original(function, tx, *args, **kwargs)


def _forget_torch_objects() -> None:
    """Dynamo looks torch's functions up by name once, and would keep those from before a patch."""
    torch._dynamo.trace_rules.get_torch_obj_rule_map.cache_clear()
    handlers = torch._dynamo.variables.TorchInGraphFunctionVariable._get_handlers
    handlers.cache_clear()


def _fold_the_same_functions(changes: Changes) -> None:
    """Dynamo calls some functions while it traces. It may have listed them before a patch."""
    tables = torch._dynamo.variables.torch
    for table in (tables.constant_fold_functions, tables.constant_fold_functions_need_guards):
        for function in list(table):
            if getattr(function, "__module__", None) == "torch.cuda":
                changes.set_item(table, getattr(torch.cuda, function.__name__), None)
    # It is constant for a process, and as torch.cuda's it would otherwise end the graph.
    changes.set_item(tables.constant_fold_functions, torch.cuda.device_count, None)


@patch("Dynamo", "Compiled code takes the same branches as eager code.", after="torch._dynamo")
def dynamo(changes: Changes) -> None:
    variables = torch._dynamo.variables
    changes.wrap(variables.TensorVariable, "method_attr_is_cuda", _is_cuda)
    changes.wrap(variables.TensorVariable, "call_method", _tensor_method)
    constant = variables.ConstantVariable
    getter = "var_getattr" if hasattr(constant, "var_getattr") else "tp_getattro_impl"  # from 2.14
    changes.wrap(constant, getter, _constant_attribute)
    changes.wrap(variables.TorchInGraphFunctionVariable, "call_function", _torch_function)
    _fold_the_same_functions(changes)
    _forget_torch_objects()
    changes.on_undo(_forget_torch_objects)


@patch(
    "Inductor cache key",
    "Inductor asks a card that is not NVIDIA's for a name that only AMD's have.",
    after="torch._inductor.codecache",
)
def cache_key(changes: Changes) -> None:
    cache = sys.modules["torch._inductor.codecache"].CacheBase
    original = cache.get_system

    @functools.cache
    def get_system() -> dict[str, Any]:
        try:
            return original()
        except AttributeError:
            system = {"device": {"name": torch.musa.get_device_name()}, "musa": torch.version.musa}
            return system | {"hash": hashlib.sha256(repr(system).encode()).hexdigest()}

    changes.set(cache, "get_system", staticmethod(get_system))


@patch(
    "Inductor autotuning",
    "Its child processes choose their card by the vendor's variable.",
    after="torch._inductor.autotune_process",
)
def autotuning(changes: Changes) -> None:
    module = sys.modules["torch._inductor.autotune_process"]
    changes.set(module, "CUDA_VISIBLE_DEVICES", "MUSA_VISIBLE_DEVICES")


@patch("FlexAttention", "MUSA is missing from its list of devices.", after=_FLEX)
def flex_attention(changes: Changes) -> None:
    module = sys.modules[_FLEX]
    original = getattr(module, "_validate_device", None)

    def _validate_device(query: Any, key: Any, value: Any) -> None:
        if original is not None and query.device.type != "musa":
            original(query, key, value)

    changes.set(module, "_validate_device", _validate_device)
