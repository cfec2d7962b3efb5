"""The "mccl" backend of torch.distributed: gloo, working on the card's bytes."""

import ctypes
from collections.abc import Callable
from datetime import timedelta
from types import SimpleNamespace
from typing import Any

import torch
import torch.distributed as dist
from torch.utils._pytree import tree_map_only

_COLLECTIVES = (
    *("allreduce", "allreduce_coalesced", "broadcast", "reduce", "gather", "scatter"),
    *("allgather", "_allgather_base", "allgather_into_tensor_coalesced"),
    *("all_gather_single", "all_gather_single_coalesced"),
    *("reduce_scatter", "_reduce_scatter_base", "reduce_scatter_tensor_coalesced"),
    *("reduce_scatter_single", "reduce_scatter_single_coalesced"),
    *("alltoall", "alltoall_base", "all_to_all_single"),
)


def _host_view(tensor: torch.Tensor) -> torch.Tensor:
    """A CPU tensor over the same bytes, which keeps them alive."""
    storage = tensor.untyped_storage()
    if not tensor.numel():
        return tensor.cpu()
    memory: Any = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
    memory.owner = storage
    whole = torch.frombuffer(memory, dtype=torch.uint8).untyped_storage()
    view = torch.empty(0, dtype=tensor.dtype, device="cpu")
    return view.set_(whole, tensor.storage_offset(), tensor.shape, tensor.stride())


def _finished(result: Any) -> dist.Work:
    future: Any = torch.futures.Future()
    future.set_result(result)
    return torch._C._distributed_c10d._create_work_from_future(future)


def _add_gloo(group: dist.ProcessGroup, gloo: Any) -> None:
    group._set_default_backend(group.BackendType.GLOO)
    group._register_backend(torch.device("cpu"), group.BackendType.GLOO, gloo)


class ProcessGroupMCCL(dist.ProcessGroup):
    """A backend written in Python takes the place of its whole group, so this one also serves the
    CPU half of "cpu:gloo,musa:mccl". Without such a half it refuses CPU tensors, as MCCL does."""

    def __init__(self, store: dist.Store, rank: int, size: int, timeout: timedelta) -> None:
        super().__init__(rank, size)
        gloo = dist.ProcessGroupGloo(store, rank, size, timeout)
        self._host = dist.ProcessGroup(store, rank, size)
        _add_gloo(self._host, gloo)
        _add_gloo(self, gloo)  # a group keeps its name in its backends

    def getBackendName(self) -> str:
        return "mccl"

    @property
    def _device_types(self) -> list[torch.device]:
        pairs = dist.get_backend_config(self).split(",")
        return [torch.device(pair.split(":")[0]) for pair in pairs]

    def _get_backend(self, device: torch.device) -> Any:
        if device.type == "musa":
            return SimpleNamespace(supports_splitting=False, supports_coalescing=False)
        return self._host._get_backend(device)

    def _on_host(self, name: str, *args: Any, **kwargs: Any) -> dist.Work:
        def view(tensor: torch.Tensor) -> torch.Tensor:
            if torch.device(tensor.device.type) not in self._device_types:
                raise RuntimeError(
                    f"No backend type associated with device type {tensor.device.type}"
                )
            return _host_view(tensor) if tensor.is_musa else tensor

        args, kwargs = tree_map_only(torch.Tensor, view, (args, kwargs))
        return getattr(self._host, name)(*args, **kwargs)

    def barrier(self, *args: Any, **kwargs: Any) -> dist.Work:
        self._host.barrier().wait()
        return _finished([])

    # These two cannot wait: each side of an exchange may send before it receives.
    def send(self, *args: Any, **kwargs: Any) -> dist.Work:
        return self._on_host("send", *args, **kwargs)

    def recv(self, *args: Any, **kwargs: Any) -> dist.Work:
        return self._on_host("recv", *args, **kwargs)


def _collective(name: str) -> Callable[..., dist.Work]:
    def run(self: ProcessGroupMCCL, *args: Any, **kwargs: Any) -> dist.Work:
        if work := self._on_host(name, *args, **kwargs):
            work.wait()
        outputs = args[0] if args else []
        return _finished(outputs if isinstance(outputs, list) else [outputs])

    return run


def register() -> None:
    for name in _COLLECTIVES:
        if hasattr(dist.ProcessGroup, name):  # torch has renamed some
            setattr(ProcessGroupMCCL, name, _collective(name))
    dist.Backend.register_backend("mccl", ProcessGroupMCCL, devices=["musa"])
    dist.is_mccl_available = dist.is_gloo_available
