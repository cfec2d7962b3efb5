"""Writes src/driver/gcc_only.def: the options of GCC 12 that clang 14 refuses or does not support.

mcc is clang 14. This needs g++-12 and clang++-14, and takes a few minutes.
"""

import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

from packages import ROOT

TABLE = ROOT / "src/driver/gcc_only.def"
UNKNOWN = re.compile(r"unknown argument|unsupported option|is not supported|not supported for")
BAD_VALUE = re.compile(r"unsupported argument|invalid (value|argument)|unknown (target|FP unit)")


def gcc_options() -> list[str]:
    """Warnings are left out: one option makes clang pass over all that it does not know."""
    listed = subprocess.check_output(["g++-12", "--completion=-"], text=True).split("\n")
    wanted = re.compile(r"-(f|m|g|static-lib|pass-exit|no-canon|specs=|nostdinc)[\w=+.,-]*")
    return sorted({option for option in listed if wanted.fullmatch(option)})


def is_refused(option: str) -> bool:
    takes_any_value = option.endswith(("=", "-"))
    command = ["clang++-14", option + "1" * takes_any_value, "-fsyntax-only", "-xc++", os.devnull]
    with tempfile.TemporaryDirectory() as scratch:
        said = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    bad_value = not takes_any_value and BAD_VALUE.search(said.stderr)
    return bool(UNKNOWN.search(said.stderr) or bad_value)


def rows(refused: set[str]) -> list[str]:
    """An option that ends in = or - stands for all of its values."""
    stems = tuple(option for option in refused if option.endswith(("=", "-")))
    left = {option for option in refused if option in stems or not option.startswith(stems)}
    negated = {option: f"{option[:2]}no-{option[2:]}" for option in left}
    both = {option for option in left if negated[option] in left}
    single = left - both - {negated[option] for option in both}
    return [
        f'{"BOTH" if option in both else "ONLY"}("{option}")' for option in sorted(both | single)
    ]


def main() -> None:
    options = gcc_options()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = pool.map(is_refused, options)
        refused = {option for option, answer in zip(options, answers, strict=True) if answer}
    head = "/* Made by tools/gcc_only.py; do not edit. BOTH covers the form with no- too. */"
    draft = TABLE.with_suffix(".tmp")
    draft.write_text("\n".join([head, *rows(refused)]) + "\n")
    draft.replace(TABLE)


if __name__ == "__main__":
    main()
