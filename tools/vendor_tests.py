"""Runs the tests in the vendor's sdist against our package, on the simulated card.

A test may fail only for a reason in docs/vendor-tests.md, or for want of a private name. Name test
files, such as test_rope.py, to run only those.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

import packages
from vendor_peer import REQUIREMENT

FOLDER = packages.BUILD / "vendor-tests"
REASONS = packages.ROOT / "docs/vendor-tests.md"
MISSING_PRIVATE_NAME = re.compile(
    r"(?:cannot import name|has no attribute|No module named) '(?:[\w.]+\.)?(_[A-Za-z]\w*)'"
    r"|<module 'torchada\.(_patch)' .* has no attribute"
)


def listed_reasons() -> dict[str, str]:
    """The kind of reason, by pattern of test names."""
    rows = [line.split("|") for line in REASONS.read_text().splitlines() if line.startswith("| `")]
    return {pattern: row[2].strip() for row in rows for pattern in re.findall("`(.+?)`", row[1])}


def run(files: list[str]) -> Iterator[ElementTree.Element]:
    """Each file gets a process, since many change global state. The sdist has no conftest.py."""
    sdist = packages.sources(REQUIREMENT, FOLDER)
    tests = shutil.copytree(sdist / "tests", FOLDER / "tests", dirs_exist_ok=True)
    shutil.copy(Path(__file__).with_name("vendor_handles.py"), tests / "conftest.py")
    env = os.environ | {"TORCHADA_SIM": "1", "TORCHADA_CACHE_DIR": str(packages.BUILD / "cache")}
    env["TRITON_INTERPRET"] = "1"
    env["MUSA_LAUNCH_BLOCKING"] = "1"  # true of the simulator, and tests of queued work ask
    for file in files or sorted(path.name for path in tests.glob("test_*.py")):
        print(file, file=sys.stderr)
        report = FOLDER / f"{file}.xml"
        report.unlink(missing_ok=True)
        options = ["-c", os.devnull, "--rootdir=.", "-Wignore", f"--junitxml={report}"]
        command = [sys.executable, "-m", "pytest", *options, file]
        subprocess.run(command, cwd=tests, env=env, stdout=subprocess.DEVNULL, check=False)
        yield from ElementTree.parse(report).iter("testcase")


def judge(case: ElementTree.Element, name: str, reasons: dict[str, str]) -> tuple[str, str]:
    """The outcome, and its detail."""
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    if fault is None:
        skip = case.find("skipped")
        return ("passed", "") if skip is None else ("skipped", skip.get("message", ""))
    lines = [line[1:].strip() for line in (fault.text or "").splitlines() if line[:2] == "E "]
    for pattern, kind in reasons.items():
        if fnmatchcase(name, pattern):
            return kind, pattern
    if missing := MISSING_PRIVATE_NAME.search("\n".join(lines)):
        return "private mechanism", missing[1] or missing[2]
    return "UNEXPLAINED", " ".join(lines)[:300]


def main() -> None:
    reasons = listed_reasons()
    counts: Counter[str] = Counter()
    for case in run(sys.argv[1:]):
        name = f"{case.get('classname')}.{case.get('name')}".lstrip(".")
        outcome, detail = judge(case, name, reasons)
        counts[outcome] += 1
        if outcome != "passed":
            print(f"{outcome}: {name}: {detail}", flush=True)
    print(f"{counts.total()} tests:", ", ".join(f"{n} {kind}" for kind, n in counts.most_common()))
    sys.exit(1 if counts["UNEXPLAINED"] or not counts["passed"] else 0)


if __name__ == "__main__":
    main()
