"""Writes the table in docs/torch-musa-versions.md from the adapter's list of patches.

Run it as `torchada run --sim tools/shim_table.py`.
"""

import os
import re
from pathlib import Path

import torchada
from torch_musa.version import _RELEASES
from torchada._version import version_of

PAGE = Path(__file__).resolve().parent.parent / "docs/torch-musa-versions.md"
_TABLE = re.compile(r"(?<=tools/shim_table.py -->\n).*?(?=<!-- end -->)", re.DOTALL)


def table() -> str:
    """A shim is a patch that is tied to releases, or that replaces an operator."""
    rows = [["Shim", "The fault", "Fixed in", *_RELEASES]]
    rows.append(["---"] * len(rows[0]))
    for patch in torchada.list_patches():
        if patch.below or patch._apply.__module__.endswith(".serving.operators"):
            fixed = (patch.below and version_of(release) >= patch.below for release in _RELEASES)
            states = ["" if is_fixed else "on" for is_fixed in fixed]
            rows.append([f"`{patch.name}`", patch.reason, patch.below or "none yet", *states])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def page() -> str:
    text, count = _TABLE.subn(lambda _: table(), PAGE.read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit(f"{PAGE} must have the table's two marks once")
    return text


if __name__ == "__main__":
    partial = PAGE.with_suffix(".partial")
    partial.write_text(page(), encoding="utf-8")
    os.replace(partial, PAGE)
