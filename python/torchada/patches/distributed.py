"""torch.distributed, which matches backends and device types as text."""

import re
import sys
from collections.abc import Callable
from typing import Any

import _torchada_boot as boot
import torch_musa

from .._C import translate_device
from .availability import caller_hears_cuda
from .changes import Changes
from .registry import patch

_C10D = "torch.distributed.distributed_c10d"


def _swap_words(backend: str, swaps: dict[str, str]) -> str:
    return re.sub(r"[^:,\s]+", lambda word: swaps.get(word[0].lower(), word[0]), backend)


def translate_backend(backend: Any) -> Any:
    """Changes "nccl" and "cpu:gloo,cuda:nccl" alike."""
    if not isinstance(backend, str):
        return backend
    return _swap_words(backend, {"nccl": "mccl", "cuda": "musa"})


def _get_backend(original: Callable[..., str], *args: Any, **kwargs: Any) -> str:
    backend = original(*args, **kwargs)
    return (
        _swap_words(backend, {"mccl": "nccl", "musa": "cuda"}) if caller_hears_cuda(2) else backend
    )


def _is_nccl_available(original: Callable[[], bool]) -> bool:
    return "mccl" in sys.modules[_C10D].Backend.backend_list if caller_hears_cuda(2) else original()


@patch("process groups", 'The backend "nccl" means "mccl", in compound strings too.', after=_C10D)
def process_groups(changes: Changes) -> None:
    # Every function that takes a backend passes it through this class.
    backend = sys.modules[_C10D].Backend
    parse = backend.__new__
    changes.set(backend, "__new__", staticmethod(lambda c, name: parse(c, translate_backend(name))))
    if boot.is_on("TORCHADA_RUN"):
        package = sys.modules["torch.distributed"]
        changes.wrap(package, "get_backend", _get_backend)
        changes.wrap(package, "is_nccl_available", _is_nccl_available)


@patch("DeviceMesh", 'A "cuda" mesh is a MUSA mesh.', after="torch.distributed.device_mesh")
def device_mesh(changes: Changes) -> None:
    mesh = sys.modules["torch.distributed.device_mesh"].DeviceMesh
    changes.translate(mesh, "__init__", "device_type", translate_device)


@patch("torchrun", "--nproc-per-node gpu counts MUSA's cards.", after="torch.distributed.run")
def torchrun(changes: Changes) -> None:
    changes.translate(
        sys.modules["torch.distributed.run"],
        "determine_local_world_size",
        "nproc_per_node",
        lambda count: "musa" if count == "gpu" and torch_musa.is_available() else count,
    )
