"""Storages, whose Python classes compare their device's type with "cuda"."""

from collections.abc import Callable
from typing import Any

import torch

from .by_caller import caller_reads_cuda
from .changes import Changes
from .registry import patch


def _is_cuda(storage: Any) -> bool:
    return storage.device.type in ("cuda", "musa")


def _type(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
    if args or kwargs or self.device.type != "musa" or not caller_reads_cuda():
        return original(self, *args, **kwargs)
    kind = torch.storage._dtype_to_storage_type_map().get(self.dtype)
    return f"torch.cuda.{kind}" if kind else original(self)


@patch("storages", "is_cuda and type() of a storage agree with those of its tensor.")
def storages(changes: Changes) -> None:
    for kind in (torch.UntypedStorage, torch.TypedStorage):
        changes.set(kind, "is_cuda", property(_is_cuda))
    changes.wrap(torch.TypedStorage, "type", _type)
