"""The "mccl" backend of torch.distributed. Each collective is a command on a stream."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeAlias

import torch
import torch.distributed as dist
from torch import Tensor

from ..version import _since
from . import commands, exchange
from .commands import Use
from .transfers import Finished, Transfers, Work, flat, is_on

Maybe: TypeAlias = Tensor | None


def _add_gloo(group: dist.ProcessGroup, gloo: Any) -> None:
    group._set_default_backend(group.BackendType.GLOO)
    group._register_backend(torch.device("cpu"), group.BackendType.GLOO, gloo)


def _reduction(options: Any, tensor: Tensor) -> tuple[str, exchange.Reduce]:
    chosen = getattr(options, "reduceOp", options)
    name = "SUM" if chosen is None else getattr(chosen, "op", chosen).name
    if name not in exchange.REDUCTIONS:
        raise (ValueError if _since("2.9.1") else RuntimeError)(f"Unexpected ReduceOp: {name}")
    if name == "AVG" and tensor.dtype == torch.bool:
        refusal = TypeError if _since("2.9.1") else RuntimeError
        raise refusal("Cannot use ReduceOp.AVG with Boolean inputs")
    return name, exchange.reduction(name)


def _only(tensors: Any) -> Any:
    if isinstance(tensors, Tensor):
        return tensors
    if len(tensors) != 1:
        raise ValueError(f"Expecting one tensor only, but got {len(tensors)}")
    return tensors[0]


class MCCLConfig:
    """Tuning, which changes nothing here."""

    __slots__ = ("blocking", "cga_cluster_size", "max_ctas", "min_ctas")

    def __init__(self) -> None:
        self.blocking = self.cga_cluster_size = self.min_ctas = self.max_ctas = -(2**31)  # unset


class Options:
    backend = "mccl"

    def __init__(self, is_high_priority_stream: bool = False) -> None:
        self.is_high_priority_stream = is_high_priority_stream
        self._timeout = timedelta(minutes=10)
        if _since("2.9.1"):
            self.config = MCCLConfig()


class ProcessGroupMCCL(dist.ProcessGroup):
    """A backend written in Python takes the place of its whole group, so this one also serves the
    CPU half of "cpu:gloo,musa:mccl". Without such a half it refuses CPU tensors, as MCCL does."""

    Options = Options
    supports_splitting = False
    supports_coalescing = False

    def __init__(
        self, store: dist.Store, rank: int, size: int, options: Any = None, timeout: Any = None
    ) -> None:
        super().__init__(rank, size)
        if isinstance(options, timedelta):
            options, timeout = None, options
        if not isinstance(options, Options | None):
            raise TypeError(f"expected ProcessGroupMCCL.Options, not {type(options).__name__}")
        self.options = options or Options()
        self._gloo = dist.ProcessGroupGloo(store, rank, size, timeout or self.options._timeout)
        self._host = dist.ProcessGroup(store, rank, size)
        _add_gloo(self._host, self._gloo)
        _add_gloo(self, self._gloo)  # a group keeps its name in its backends
        urgent = self.options.is_high_priority_stream or is_on("TORCH_MCCL_HIGH_PRIORITY")
        self._transfers = Transfers(self._gloo, urgent)
        self._batches: list[list[Any]] = []

    def getBackendName(self) -> str:
        return "mccl"

    @property
    def _device_types(self) -> list[torch.device]:
        if self not in dist.distributed_c10d._world.pg_backend_config:
            return [torch.device("musa")]
        pairs = dist.get_backend_config(self).split(",")
        return [torch.device(pair.split(":")[0]) for pair in pairs]

    def _get_backend(self, device: torch.device) -> Any:
        return self if torch.device(device).type == "musa" else self._host._get_backend(device)

    def _start_coalescing(self, device: Any) -> None:
        self._batches.append([])

    def _end_coalescing(self, device: Any) -> dist.Work:
        return Work.all_of(self._batches.pop())

    def _batched(self, work: dist.Work) -> dist.Work:
        for batch in self._batches:
            batch.append(work)
        return work

    def _run(
        self,
        name: str,
        options: Any,
        sends: Sequence[Maybe],
        receives: Sequence[Maybe] | Tensor,
        result: Any,
        reduce: exchange.Reduce | None = None,
    ) -> dist.Work:
        """Sends a tensor to each rank. With `reduce`, what comes makes up the one that receives."""
        targets = [receives] if isinstance(receives, Tensor) else list(receives)
        size = self.size()
        if len(sends) != size or (len(targets) != size and not reduce):
            raise ValueError(f"{name} needs one tensor for each of the {size} ranks")
        slots = [*sends, *targets]
        uses = [Use(t, writes=at >= size) for at, t in enumerate(slots) if t is not None]
        filled = [t is not None for t in slots]

        def compute(*views: Tensor) -> None:
            given = iter(views)
            own = [next(given) if present else None for present in filled]
            models = own[size:] * (size if reduce else 1)
            parts = exchange.exchange(self._gloo, name, own[:size], models)
            parts = [reduce(parts)] if reduce and own[size] is not None else parts
            for target, part in zip(own[size:], parts, strict=False):
                if target is not None:
                    target.copy_(part)

        def submit(device: int) -> None:
            commands.submit("collective", f"mccl::{name.split()[0]}", device, uses, compute)

        in_line = _since("2.9.1") and not getattr(options, "asyncOp", True)
        tensors = [use.tensor for use in uses]
        return self._batched(self._transfers.collective(submit, tensors, result, in_line))

    def _to(self, rank: int, tensor: Tensor) -> list[Maybe]:
        if not 0 <= rank < self.size():
            raise ValueError(f"invalid root rank: {rank}")
        return [tensor if other == rank else None for other in range(self.size())]

    def _cut(self, whole: Tensor, part: Tensor, name: str) -> Sequence[Tensor]:
        if whole.dtype != part.dtype:
            raise TypeError("input tensor must be the same type as the output tensor")
        if whole.numel() != part.numel() * self.size():
            raise ValueError(f"{name} tensor size must be equal to world_size times the other's")
        return flat(whole).tensor_split(self.size())

    def allreduce(self, tensors: Any, options: Any = None) -> dist.Work:
        tensor = _only(tensors)
        kind, reduce = _reduction(options, tensor)
        own = flat(tensor)
        return self._run(f"all_reduce {kind}", options, [own] * self.size(), own, [tensor], reduce)

    def reduce(self, tensors: Any, options: Any) -> dist.Work:
        own, root = flat(_only(tensors)), options.rootRank
        kind, reduce = _reduction(options, own)
        receives = own if self.rank() == root else [None]
        return self._run(f"reduce {kind}", options, self._to(root, own), receives, tensors, reduce)

    def broadcast(self, tensors: Any, options: Any = None) -> dist.Work:
        own, root = flat(_only(tensors)), getattr(options, "rootRank", options or 0)
        receives = self._to(root, own)
        sends: list[Maybe] = [None] * self.size()
        if self.rank() == root:
            receives, sends = sends, [own if tensor is None else None for tensor in receives]
        return self._run("broadcast", options, sends, receives, [_only(tensors)])

    def allgather(self, outputs: Any, inputs: Any, options: Any = None) -> dist.Work:
        targets = outputs if isinstance(inputs, Tensor) else _only(outputs)
        return self._run("all_gather", options, [_only(inputs)] * self.size(), targets, targets)

    def all_gather_single(self, output: Tensor, input: Tensor, options: Any = None) -> dist.Work:
        sends, receives = [flat(input)] * self.size(), self._cut(output, input, "output")
        return self._run("all_gather", options, sends, receives, [output])

    def gather(self, outputs: Any, inputs: Any, options: Any) -> dist.Work:
        receives = _only(outputs) if self.rank() == options.rootRank else [None] * self.size()
        sends = self._to(options.rootRank, _only(inputs))
        return self._run("gather", options, sends, receives, outputs)

    def scatter(self, outputs: Any, inputs: Any, options: Any) -> dist.Work:
        sends = _only(inputs) if self.rank() == options.rootRank else [None] * self.size()
        receives = self._to(options.rootRank, _only(outputs))
        return self._run("scatter", options, sends, receives, outputs)

    def reduce_scatter(self, outputs: Any, inputs: Any, options: Any = None) -> dist.Work:
        kind, reduce = _reduction(options, _only(outputs))
        name = f"reduce_scatter {kind}"
        return self._run(name, options, _only(inputs), _only(outputs), outputs, reduce)

    def reduce_scatter_single(self, output: Tensor, input: Tensor, options: Any = None) -> Any:
        kind, reduce = _reduction(options, output)
        sends = self._cut(input, output, "input")
        return self._run(f"reduce_scatter {kind}", options, sends, flat(output), [output], reduce)

    def alltoall(self, outputs: Any, inputs: Any, options: Any = None) -> dist.Work:
        return self._run("all_to_all", options, inputs, outputs, outputs)

    def all_to_all_single(
        self,
        output: Tensor,
        input: Tensor,
        output_rows: Sequence[int],
        input_rows: Sequence[int],
        options: Any = None,
    ) -> dist.Work:
        def cut(tensor: Tensor, rows: Sequence[int]) -> Sequence[Tensor]:
            if not rows and len(tensor) % self.size():
                raise RuntimeError("Tensor's dim 0 does not divide equally across group size")
            return tensor.split(list(rows)) if rows else tensor.tensor_split(self.size())

        flat(input), flat(output)  # they must be dense
        sends, receives = cut(input, input_rows), cut(output, output_rows)
        return self._run("all_to_all", options, sends, receives, [output])

    def allreduce_coalesced(self, tensors: Any, options: Any = None) -> dist.Work:
        return Work.all_of([self.allreduce([tensor], options) for tensor in tensors])

    def all_gather_single_coalesced(self, outputs: Any, inputs: Any, options: Any = None) -> Any:
        pairs = zip(outputs, inputs, strict=True)
        return Work.all_of([self.all_gather_single(*pair, options) for pair in pairs])

    def reduce_scatter_single_coalesced(
        self, outputs: Any, inputs: Any, options: Any = None
    ) -> dist.Work:
        pairs = zip(outputs, inputs, strict=True)
        return Work.all_of([self.reduce_scatter_single(*pair, options) for pair in pairs])

    def send(self, tensors: Any, peer: int, tag: int) -> dist.Work:
        return self._batched(self._transfers.send(flat(_only(tensors)), peer))

    def recv(self, tensors: Any, peer: int, tag: int) -> dist.Work:
        return self._batched(self._transfers.receive(flat(_only(tensors)), peer))

    def barrier(self, opts: Any = None) -> dist.Work:
        """The host waits for the current stream too."""
        if torch.musa.is_initialized():
            torch.musa.current_stream().synchronize()
            self._transfers.synchronize()
        self._host.barrier().wait()
        return Finished([])


def _first_tensor(value: Any) -> Maybe:
    if isinstance(value, list | tuple):
        return next((t for t in map(_first_tensor, value) if t is not None), None)
    return value if isinstance(value, Tensor) else None


def _routed(name: str, on_card: Callable[..., dist.Work]) -> Callable[..., dist.Work]:
    def route(self: ProcessGroupMCCL, *args: Any, **kwargs: Any) -> dist.Work:
        tensor = _first_tensor(args)
        if tensor is None or tensor.is_musa:
            return on_card(self, *args, *kwargs.values())
        if torch.device(tensor.device.type) not in self._device_types:
            raise RuntimeError(f"No backend type associated with device type {tensor.device.type}")
        return getattr(self._host, name)(*args, **kwargs)

    return route


# Each method, then the other names that releases of torch have for it.
_METHODS = (
    *("allreduce", "allreduce_coalesced", "broadcast", "reduce", "gather", "scatter"),
    *("allgather", "reduce_scatter", "alltoall", "send", "recv"),
    "all_gather_single _allgather_base",
    "all_gather_single_coalesced allgather_into_tensor_coalesced",
    "reduce_scatter_single _reduce_scatter_base",
    "reduce_scatter_single_coalesced reduce_scatter_tensor_coalesced",
    "all_to_all_single alltoall_base",
)


def _create(settings: Any, options: Any) -> ProcessGroupMCCL:
    """2.7.1 never gets the options."""
    given = options if _since("2.9.1") else None
    return ProcessGroupMCCL(
        settings.store, settings.group_rank, settings.group_size, given, settings.timeout
    )


def register() -> None:
    for names in map(str.split, _METHODS):
        on_card = getattr(ProcessGroupMCCL, names[0])
        for name in names:
            setattr(ProcessGroupMCCL, name, _routed(name, on_card))
    dist.Backend.register_backend("mccl", _create, extended_api=True, devices=["musa"])
    dist.is_mccl_available = dist.is_gloo_available
    dist.ProcessGroupMCCL = torch._C._distributed_c10d.ProcessGroupMCCL = ProcessGroupMCCL
