"""What torchada does before torch is imported: by `import torchada`, or at interpreter start-up.

It stands outside the package, whose import loads torch, and is quick to import.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

SIMULATOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "torchada", "_sim")
ON = ("1", "true", "yes", "on")
OFF = ("0", "false", "no", "off")
_STACK = ("torch", "torch_musa")


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ON


def forced_platform() -> str | None:
    name = os.environ.get("TORCHADA_PLATFORM", "").lower()
    return name if name in ("cuda", "musa", "cpu") else None


def expects_musa() -> bool:
    """Whether this is a MUSA host, judged without importing anything."""
    if forced_platform() in ("cuda", "cpu"):
        return False
    if is_on("TORCHADA_SIM") and SIMULATOR not in sys.path:
        sys.path.insert(0, SIMULATOR)
    return sys.modules.get("torch_musa") is not None or find_spec("torch_musa") is not None


def mirror_visible_devices() -> None:
    """Makes the two vendors' variables agree. MUSA's wins, unless it is only our earlier copy.

    A launcher gives each worker its own CUDA_VISIBLE_DEVICES, and the MUSA_VISIBLE_DEVICES that
    the worker inherits must not overrule that.
    """
    musa = os.environ.get("MUSA_VISIBLE_DEVICES")
    cuda = os.environ.get("CUDA_VISIBLE_DEVICES")
    stale = musa is None or musa == os.environ.get("TORCHADA_MIRRORED_DEVICES")
    devices = cuda if stale and cuda is not None else musa
    if devices is not None:
        for variable in ("MUSA_VISIBLE", "CUDA_VISIBLE", "TORCHADA_MIRRORED"):
            os.environ[f"{variable}_DEVICES"] = devices


class ImportWatch:
    """Calls `before` and `after` around the execution of one module, until it is removed."""

    def __init__(
        self, name: str, after: Callable[[], object], before: Callable[[], object] = lambda: None
    ) -> None:
        self.name, self.before, self.after = name, before, after
        sys.meta_path.insert(0, self)

    def remove(self) -> None:
        # An import in progress may be walking the old list.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders = sys.meta_path
        if name != self.name or self not in finders:
            return None
        for finder in finders[finders.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if spec.loader is not None:
                    spec.loader = _WatchedLoader(self, spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _WatchedLoader:
    def __init__(self, watch: ImportWatch, loader: Any) -> None:
        self._watch, self._loader = watch, loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._watch.before()
        self._loader.exec_module(module)
        self._watch.after()


def _activate_with_torch() -> None:
    """Imports torchada when torch and torch_musa have both finished, whichever began first."""
    importing: list[bool] = []

    def before() -> None:
        if not importing and expects_musa():
            mirror_visible_devices()
        importing.append(True)

    def after() -> None:
        importing.pop()
        if not importing:
            for watch in watches:
                watch.remove()
            __import__("torchada")

    watches = [ImportWatch(name, after, before) for name in _STACK]


def start() -> None:
    """Run by torchada.pth. It puts the simulator where torch finds it, if that is asked for."""
    on_musa = expects_musa()
    if is_on("TORCHADA_RUN") and not any(isinstance(f, ImportWatch) for f in sys.meta_path):
        if on_musa:
            mirror_visible_devices()
        _activate_with_torch()


def probe() -> None:
    """Tells the command what host this is, and where the package lies; see src/cli/python.h."""
    forced = forced_platform()
    host = b"m" if expects_musa() or forced == "musa" else b"f" if forced else b"n"
    os.write(1, b"\0" + host + os.fsencode(os.path.dirname(SIMULATOR)))
