"""Runs code around the import of a module."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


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
