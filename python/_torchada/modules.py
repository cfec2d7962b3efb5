"""Finds out where a module comes from: the standard library, an installed package, or the user."""

import functools
import json
import os
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_IN_SITE_FOLDER = re.compile(r".*/(?:site|dist)-packages/(?:[^/]+\.egg/)?[^/]+")


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name.strip()).lower()


def _files_of(distribution: metadata.Distribution) -> list[str]:
    return [line.split(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()]


def packages_of(distribution: metadata.Distribution) -> set[str]:
    listed = (distribution.read_text("top_level.txt") or "").split()
    return {re.split("[/.]", name)[0] for name in listed or _files_of(distribution)}


@functools.cache
def editables() -> list[tuple[str, Path, set[str]]]:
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
        if origin.get("dir_info", {}).get("editable"):
            folder = Path(unquote(urlparse(origin["url"]).path)).resolve()
        elif (
            not linked
            or (folder := Path(str(distribution.locate_file(""))).resolve()) not in linked
        ):
            continue
        packages = set((distribution.read_text("top_level.txt") or "").split())
        found.append((distribution.name, folder, packages))
    return found


class Package(NamedTuple):
    name: str
    path: str  # a folder, or a single file
    editable: str = ""  # the name of its distribution, if that is editable


class Module:
    """A Python module, seen through its globals."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        file = namespace.get("__file__")
        self.path = os.path.abspath(file) if isinstance(file, str) else ""
        # A script has no spec, even if it lies inside an editable project.
        self._imported_as: str = getattr(namespace.get("__spec__"), "name", "")
        self.name = self._imported_as or str(namespace.get("__name__", ""))
        self._in_package = bool(namespace.get("__package__"))
        self._loader = namespace.get("__loader__")

    @property
    def top_name(self) -> str:
        """What --as-cuda calls it, if it is the user's own."""
        return self._imported_as.partition(".")[0] or Path(self.path).stem or self.name

    def is_in_standard_library(self) -> bool:
        return self.path.startswith(_STANDARD_LIBRARY) and not _IN_SITE_FOLDER.match(self.path)

    def installed_package(self) -> Package | None:
        if in_site := _IN_SITE_FOLDER.match(self.path):
            return Package(os.path.basename(in_site[0]).partition(".")[0], in_site[0])
        if not (self.path and self._imported_as):
            return None
        depth = self._imported_as.count(".") + (Path(self.path).stem == "__init__")
        top = Path(*Path(self.path).parts[: max(1, len(Path(self.path).parts) - depth)])
        # `pip install --target` leaves its record in a folder of any name.
        for distribution in metadata.distributions(path=[str(top.parent)]):
            if os.path.relpath(self.path, top.parent) in _files_of(distribution):
                return Package(self.top_name, str(top))
        for name, folder, packages in editables():
            likely = self._in_package or normal(self.top_name) == normal(name)
            provides = self.top_name in packages if packages else likely
            if provides and Path(self.path).resolve().is_relative_to(folder):
                return Package(self.top_name, str(top), name)
        return None

    def source(self) -> bytes:
        if not self.path:
            # `python -c` has its code just before its arguments.
            by_option = sys.argv[:1] == ["-c"] and len(sys.orig_argv) > len(sys.argv)
            return os.fsencode(sys.orig_argv[-len(sys.argv)]) if by_option else b""
        try:
            return getattr(self._loader, "get_data", Path.read_bytes)(Path(self.path))
        except (OSError, TypeError):
            return b""
