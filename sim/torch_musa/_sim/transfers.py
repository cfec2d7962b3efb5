"""The streams that MCCL works on, and what waiting for its work means."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from ..version import _since
from . import commands
from .commands import Use
from .exchange import as_bytes

_TYPES = {
    *(torch.float16, torch.float32, torch.float64, torch.bfloat16),
    *(torch.int8, torch.int32, torch.int64, torch.uint8, torch.bool),
}
_FLOAT8 = {torch.float8_e5m2, torch.float8_e4m3fn}
# Apart from any tag that a program gives CPU tensors in the same group.
_TAG = 0x4D43434C
# The receiver may never ask, if this process has failed. Then the process still has to end.
_SECONDS_TO_DELIVER_AT_EXIT = 30
_DELIVERY = "mccl::send"


def _deliver(connections: Any, request: Any) -> None:
    """Holds the connections open, even past the end of their group, until the receiver asks."""
    request.wait()


@atexit.register
def _deliver_before_exit() -> None:
    deadline = time.monotonic() + _SECONDS_TO_DELIVER_AT_EXIT
    for thread in threading.enumerate():
        if thread.name == _DELIVERY:
            thread.join(max(0, deadline - time.monotonic()))


def is_on(variable: str) -> bool:
    older = variable.removeprefix("TORCH_")
    return (os.environ.get(variable) or os.environ.get(older, "")).lower() in ("1", "y", "true")


def flat(tensor: Tensor) -> Tensor:
    """The tensor's memory, in its own order, which is all that MCCL sees."""
    plain = torch.view_as_real(tensor.detach()) if tensor.is_complex() else tensor.detach()
    by_stride = plain.permute(sorted(range(plain.dim()), key=plain.stride, reverse=True))
    if not by_stride.is_contiguous():
        raise ValueError("Tensors must be non-overlapping and dense")
    return by_stride.view(-1)


def _device_of(tensors: Sequence[Tensor]) -> int:
    devices = {tensor.device for tensor in tensors} or {torch.musa.current_stream().device}
    device, *others = devices
    if others or device.type != "musa":
        raise ValueError(
            f"Expected tensors on one MUSA device, but got {sorted(map(str, devices))}"
        )
    has_float8 = torch.musa.get_device_capability(device) >= (3, 1)
    for dtype in {tensor.dtype.to_real() for tensor in tensors} - _TYPES:
        if dtype not in _FLOAT8 or not has_float8:
            raise (TypeError if _since("2.9.1") else RuntimeError)(
                f"Input tensor data type is not supported for MCCL process group: {dtype}"
            )
    return device.index


class Work(dist.Work):
    """As with MCCL, wait() holds back the current stream, and not the host."""

    def __init__(self, result: Any, finish: Callable[[], Sequence[Any]]) -> None:
        """`finish` gives the events after which the result is there."""
        super().__init__()
        self._result, self._finish = result, finish
        self._events: Sequence[Any] | None = None

    @staticmethod
    def all_of(works: Sequence[Any]) -> "Work":
        results = [tensor for work in works for tensor in work.result()]
        return Work(results, lambda: [event for work in works for event in work.events()])

    def events(self) -> Sequence[Any]:
        if self._events is None:
            self._events = self._finish()
        return self._events

    def wait(self, timeout: Any = None) -> bool:
        for event in self.events():
            event.wait(torch.musa.current_stream(event.device))
            if timeout or is_on("TORCH_MCCL_BLOCKING_WAIT"):
                event.synchronize()
        return True

    def is_completed(self) -> bool:
        return all(event.query() for event in self.events())

    def is_success(self) -> bool:
        return True

    def result(self) -> Any:
        return self._result

    def get_future(self) -> Any:
        """Whoever waits for the future, or follows it, is ordered after the work."""
        events = self.events()
        device = events[0].device if events else torch.musa.current_stream().device
        future: Any = torch.futures.Future(devices=[device])
        with torch.musa.stream(torch.musa.Stream(device) if events else None):
            for event in events:
                event.wait()
            future.set_result(self._result)
        return future


def Finished(result: Any) -> Work:
    return Work(result, tuple)


class Transfers:
    """One group's streams. Each piece of work first waits for the current stream."""

    def __init__(self, gloo: Any, urgent: bool) -> None:
        self._gloo, self._priority = gloo, -1 if urgent else 0
        self._streams: dict[int, Any] = {}

    def _after_current(self, stream: Any, tensors: Sequence[Tensor]) -> Any:
        stream.wait_stream(torch.musa.current_stream(stream.device))
        for tensor in tensors:
            tensor.record_stream(stream)
        return torch.musa.stream(stream)

    def collective(
        self, submit: Callable[[int], None], tensors: Sequence[Tensor], result: Any, in_line: bool
    ) -> Work:
        device = _device_of(tensors)
        if in_line:
            submit(device)
            return Finished(result)
        if device not in self._streams:
            self._streams[device] = torch.musa.Stream(device, self._priority)
        with self._after_current(self._streams[device], tensors):
            submit(device)
            done = self._streams[device].record_event()
        return Work(result, lambda: [done])

    def synchronize(self) -> None:
        for stream in self._streams.values():
            stream.synchronize()

    def send(self, tensor: Tensor, peer: int) -> Work:
        """Sends a copy, so that it need not wait for the receiver."""

        def post(view: Tensor) -> None:
            sending = self._gloo, self._gloo.send([as_bytes(view)], peer, _TAG)
            threading.Thread(target=_deliver, args=sending, name=_DELIVERY, daemon=True).start()

        def submit(device: int) -> None:
            commands.submit("collective", "mccl::send", device, [Use(tensor)], post)

        return self.collective(submit, [tensor], [tensor], in_line=False)

    def receive(self, tensor: Tensor, peer: int) -> Work:
        """Asks at once, but waits only when it must: the peer may first want to hear from us."""
        device, size = _device_of([tensor]), tensor.nbytes
        stream = torch.musa.Stream(device, self._priority)
        posted: list[tuple[Any, Tensor]] = []

        def post() -> None:
            buffer = torch.empty(size, dtype=torch.uint8)
            posted.append((self._gloo.recv([buffer], peer, _TAG), buffer))

        def land(view: Tensor) -> None:
            request, buffer = posted.pop(0)
            request.wait()
            view.copy_(buffer.view(view.dtype))

        def submit_landing() -> None:
            commands.submit("collective", "mccl::recv", device, [Use(tensor, True)], land, True)

        with self._after_current(stream, [tensor]):
            commands.submit("collective", "mccl::recv", device, [], post)
            # A graph runs its commands in the order of their capture.
            captured = torch.musa.is_current_stream_capturing()
            if not captured:
                submit_landing()

        def finish() -> list[Any]:
            with torch.musa.stream(stream):
                if captured:
                    submit_landing()
                return [stream.record_event()]

        return Work([tensor], finish)
