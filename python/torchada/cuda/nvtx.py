"""NVTX's calls, which do nothing: they only annotate the timeline of NVIDIA's profiler."""

from contextlib import AbstractContextManager, ContextDecorator, nullcontext

__all__ = ["mark", "range", "range_end", "range_pop", "range_push", "range_start"]


def mark(msg: str) -> None:
    return None


def range_push(msg: str) -> int:
    return 0


def range_pop() -> None:
    return None


def range_start(msg: str) -> int:
    return 0


def range_end(range_id: int) -> None:
    return None


def range(msg: str, *args: object, **kwargs: object) -> AbstractContextManager[None]:
    return _Range()


class _Range(nullcontext[None], ContextDecorator):
    """Serves as a decorator too, as torch's does."""
