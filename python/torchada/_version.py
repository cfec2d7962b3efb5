"""Compares versions as PEP 440 does, for the gates on patches."""

import functools
from typing import Any


def _parse(raw: str | None) -> Any:
    from torch._vendor.packaging.version import InvalidVersion, Version

    try:
        return Version(raw.split("+")[0]) if raw else None
    except InvalidVersion:
        return None


@functools.total_ordering
class VersionComparison:
    """A version without its +local part. An unreadable one counts as 0, so shims stay on."""

    def __init__(self, raw: str | None) -> None:
        self.raw = raw
        parsed = _parse(raw)
        self.is_known = parsed is not None
        self._key = parsed or _parse("0")

    def __eq__(self, other: object) -> bool:
        return self._key == version_of(other)._key

    def __lt__(self, other: object) -> bool:
        return self._key < version_of(other)._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<version {self.raw!r}{'' if self.is_known else ', unknown'}>"


def version_of(source: object) -> VersionComparison:
    """The version of a string, of None, or of anything with a `__version__`."""
    if isinstance(source, VersionComparison):
        return source
    raw = source if isinstance(source, str) else getattr(source, "__version__", None)
    return VersionComparison(None if raw is None else str(raw))
