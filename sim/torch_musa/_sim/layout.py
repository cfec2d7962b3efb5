"""The package's folder, as the release has it. Builds look there for share/musa_versions.json."""

import hashlib
import os
from pathlib import Path

from .cache import build_once
from .runtime import PACKAGE


def without_versions_file() -> str:
    """A folder of links to all the rest, as 2.7.1 has no such file."""
    entries = sorted(set(os.listdir(PACKAGE)) - {"share", "__pycache__"})

    def link(folder: Path) -> None:
        (folder / PACKAGE.name).mkdir(parents=True)
        for name in entries:
            (folder / PACKAGE.name / name).symlink_to(PACKAGE / name)

    key = hashlib.sha256(repr((PACKAGE, entries)).encode()).hexdigest()[:16]
    return str(build_once(f"layout-{key}", link) / PACKAGE.name)
