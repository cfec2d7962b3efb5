"""torch.backends.mudnn. In 2.7.1 its switch serves matrix products too."""

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from ._switches import switch


class MudnnModule(types.ModuleType):
    allow_tf32 = switch(True)


_self: Any = sys.modules[__name__]
_self.__class__ = MudnnModule


def set_flags(_allow_tf32: bool) -> tuple[bool]:
    before = _self.allow_tf32
    _self.allow_tf32 = _allow_tf32
    return (before,)


@contextlib.contextmanager
def flags(allow_tf32: bool = True) -> Iterator[None]:
    before = set_flags(allow_tf32)
    try:
        yield
    finally:
        set_flags(*before)
