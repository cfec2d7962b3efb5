"""Decides what each module is told under `torchada run`: the rules in C, then --as-cuda."""

import functools
import os
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from . import _C, host
from .modules import Module, Package, normal, packages_of


class Verdict(int):
    """The flags. Until it is noted, `refusal` says who is told False, their name, and why."""

    refusal: tuple[str, str, str] | None = None


def note_refusal(verdict: int) -> None:
    if isinstance(verdict, Verdict) and verdict.refusal:
        _C.note(_C.NOTE_REFUSED, *verdict.refusal)
        verdict.refusal = None


def _import_names(name: str) -> set[str]:
    """A distribution's name stands for its packages too."""
    found = [package for each in metadata.distributions(name=name) for package in packages_of(each)]
    return {normal(each) for each in (name, *found)}


def _is_known(name: str) -> bool:
    scripts = {Path(word).stem for word in sys.argv}
    if name in ("none", "__main__", *scripts) or any(metadata.distributions(name=name)):
        return True
    spelling = name.replace("-", "_").replace(".", "_")
    spellings = (spelling, spelling.lower())
    return any(each in sys.modules or find_spec(each) or os.path.isdir(each) for each in spellings)


class Audience:
    def __init__(self, names: list[str]) -> None:
        self._nobody = "none" in names
        self._overrides = {
            each: not name.startswith("-")
            for name in names
            for each in _import_names(name.removeprefix("-"))
        }
        self._scan = functools.cache(_C.verdict_of_package)

    def _by_flag(self, *names: str) -> tuple[int, str] | None:
        for name in map(normal, names):
            if self._overrides.get(name):
                return _C.TOLD_CUDA | _C.READS_CUDA, "--as-cuda names it"
            if name in self._overrides:
                return 0, "--as-cuda takes it out"
        return (0, "--as-cuda is none") if self._nobody else None

    def _by_source(self, package: Package | None, source: bytes) -> tuple[int, str]:
        if package:
            return self._scan(os.fsencode(package.name), os.fsencode(package.path))
        return _C.verdict_of_source(source)

    def verdict(self, namespace: dict[str, Any]) -> int:
        module = Module(namespace)
        if module.is_in_standard_library():
            return _C.RELAYS
        listed = _C.verdict_by_name(os.fsencode(module.name), False)
        if listed and not listed[1]:
            return listed[0]
        package, source = module.installed_package(), module.source()
        name = package.name if package else module.top_name
        who = package.name if package else module.path or module.name
        listed = _C.verdict_by_name(os.fsencode(module.name), True) if package else listed
        by_flag = self._by_flag(name, package.editable if package else name)
        flags, reason = by_flag or listed or self._by_source(package, source)
        if listed and flags and not by_flag:
            who = module.name
        _C.note(_C.NOTE_TOLD, who, "CUDA" if flags & _C.TOLD_CUDA else "MUSA", str(reason))
        verdict = Verdict(_C.verdict_for_module(flags, source))
        verdict.refusal = (who, name, str(reason))
        return verdict


def install() -> None:
    as_cuda = os.environ.get("TORCHADA_AS_CUDA", "")
    names = [name.strip() for name in as_cuda.split(",") if name.strip(" -")]
    if names and os.environ.get("TORCHADA_AS_CUDA_CHECKED") != as_cuda:
        os.environ["TORCHADA_AS_CUDA_CHECKED"] = as_cuda
        for name in (name.removeprefix("-") for name in names):
            if not _is_known(name):
                text = f"--as-cuda names {name}, but {sys.executable} has no such package"
                host.warn(text, "unknown-package")
    _C.audience_install(Audience(names).verdict)
