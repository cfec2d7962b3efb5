"""Decides which modules are told "this is CUDA" under `torchada run`.

Scripts fall back to the CPU in silence unless they hear it. Libraries tell the vendors apart by
the same questions, and go wrong unless they hear the truth.
"""

import functools
import json
import os
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from . import _C

_NEVER = frozenset({"torch", "torch_musa", "functorch", "torchgen", "torchada", "_torchada_boot"})
_STANDARD_LIBRARY = Path(os.__file__).parent
_SITE_FOLDERS = frozenset({"site-packages", "dist-packages"})


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name.strip()).lower()


def _files_of(distribution: metadata.Distribution) -> list[str]:
    return [line.split(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()]


def _packages_of(distribution: metadata.Distribution) -> set[str]:
    listed = (distribution.read_text("top_level.txt") or "").split()
    return {re.split("[/.]", name)[0] for name in listed or _files_of(distribution)}


@functools.cache
def _editables() -> list[tuple[str, Path, set[str]]]:
    """For each editable distribution: its name, its folder, and its packages if it lists them."""
    linked = {
        Path(link.read_text().splitlines()[0]).resolve()
        for entry in sys.path
        for link in Path(entry).glob("*.egg-link")
    }
    found = []
    for distribution in metadata.distributions():
        try:
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        except ValueError:
            continue
        folder = Path(str(distribution.locate_file(""))).resolve()
        if origin.get("dir_info", {}).get("editable"):
            folder = Path(unquote(urlparse(origin["url"]).path)).resolve()
        elif folder not in linked:
            continue
        packages = set((distribution.read_text("top_level.txt") or "").split())
        found.append((distribution.name, folder, packages))
    return found


class Module:
    """A Python module, seen through its globals."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        file = namespace.get("__file__")
        self.path = Path(os.path.abspath(file)) if isinstance(file, str) else None
        # A script has no spec, even if it lies inside an editable project.
        self.name: str = getattr(namespace.get("__spec__"), "name", "")
        self.package = self.name.partition(".")[0]
        self.in_package = bool(namespace.get("__package__"))
        self.loader = namespace.get("__loader__")

    def is_in_standard_library(self) -> bool:
        return (
            self.path is not None
            and self.path.is_relative_to(_STANDARD_LIBRARY)
            and _SITE_FOLDERS.isdisjoint(self.path.parts)
        )

    def editable_owner(self) -> str | None:
        """The name of the editable distribution that this module belongs to."""
        if not (self.path and self.name):
            return None
        for name, folder, packages in _editables():
            likely = self.in_package or _normal(self.package) == _normal(name)
            provides = self.package in packages if packages else likely
            if provides and self.path.resolve().is_relative_to(folder):
                return name
        return None

    def is_installed(self) -> bool:
        if self.path is None:
            return False
        if not _SITE_FOLDERS.isdisjoint(self.path.parts):
            return True
        # `pip install --target` leaves its record in a folder of any name.
        roots = [str(root) for root in self.path.parents if str(root) in sys.path]
        return any(
            os.path.relpath(self.path, root) in _files_of(distribution)
            for root in roots
            for distribution in metadata.distributions(path=[root])
        )

    def source(self) -> bytes:
        if self.path is None:
            # `python -c` has its code just before its arguments.
            by_option = sys.argv[:1] == ["-c"] and len(sys.orig_argv) > len(sys.argv)
            return os.fsencode(sys.orig_argv[-len(sys.argv)]) if by_option else b""
        try:
            return getattr(self.loader, "get_data", Path.read_bytes)(self.path)
        except (OSError, TypeError):
            return b""


class Audience:
    """The rule that the value of --as-cuda selects."""

    def __init__(self, as_cuda: str) -> None:
        names = [name for name in as_cuda.split(",") if name.strip()]
        self._listed = {_normal(name) for name in names}
        for name in names:
            for distribution in metadata.distributions(name=name.strip()):
                self._listed |= {_normal(package) for package in _packages_of(distribution)}
        self._noted: set[str] = set()

    def hears_cuda(self, namespace: dict[str, Any]) -> bool:
        module = Module(namespace)
        if module.package in _NEVER or module.is_in_standard_library():
            return False
        if _normal(module.package) in self._listed - {""}:
            return not _C.names_musa(module.source())
        if module.is_installed():
            return False
        owner = module.editable_owner()
        told = _normal(owner) in self._listed if owner else "none" not in self._listed
        return told and not _C.names_musa(module.source())

    def note_refusal(self, namespace: dict[str, Any]) -> None:
        """Says once that an editable project heard False: it is likely to be the user's own."""
        file = str(namespace.get("__file__"))
        if file in self._noted:
            return
        self._noted.add(file)
        module = Module(namespace)
        owner = None if module.is_installed() else module.editable_owner()
        if owner and owner not in self._noted and not _C.names_musa(module.source()):
            self._noted.add(owner)
            print(
                f"torchada: note: torch.cuda.is_available() is False for {owner}, as for every "
                f"installed package; if it should be True, pass --as-cuda {owner} [editable]",
                file=sys.stderr,
            )
