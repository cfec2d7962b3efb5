"""Start-up at first use."""

import threading
from collections.abc import Callable
from types import ModuleType

from .. import _MUSAC

_is_in_bad_fork = _MUSAC._musa_isInBadFork
_initialized = False
_starting = False
_lock = threading.RLock()
_waiting_calls: list[Callable[[], object]] = []


class DeferredMusaCallError(Exception):
    pass


class MusaError(RuntimeError):
    def __init__(self, code: int) -> None:
        super().__init__(f"{_MUSAC._musart.musaGetErrorString(code)} ({code})")


def check_error(res: int) -> None:
    if res != _MUSAC.musaError.success:
        raise MusaError(res)


def is_initialized() -> bool:
    return _initialized and not _is_in_bad_fork()


def _lazy_call(callable: Callable[[], object], **kwargs: bool) -> None:
    """Calls it now if the device has started, and else when it does."""
    if is_initialized():
        callable()
    else:
        _waiting_calls.append(callable)


def _lazy_init() -> None:
    global _initialized, _starting
    if is_initialized():
        return
    if _is_in_bad_fork():
        raise RuntimeError(
            "Cannot re-initialize MUSA in forked subprocess: start it with the 'spawn' method"
        )
    with _lock:
        if _initialized or _starting:
            return
        _MUSAC._musa_init()
        _starting = True
        try:
            while _waiting_calls:
                _waiting_calls.pop(0)()
        except Exception as error:
            raise DeferredMusaCallError(f"a call that waited for MUSA failed: {error}") from error
        finally:
            _starting = False
        _initialized = True


def init() -> None:
    _lazy_init()


def musart() -> ModuleType:
    _lazy_init()
    return _MUSAC._musart
