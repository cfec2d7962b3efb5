"""Tests the adapter on the releases of torch and Python that we claim, each in its own environment.

It needs micromamba and about 15 GB under build/versions. Name rows to run only those.
"""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REDIRECT = ["tests/cli/test_redirect.py", "tests/cli/test_guards.py"]
EVERYTHING = [
    *REDIRECT,
    "tests/sim",
    "tests/adapter",
    "tests/projects/test_demo.py",
    "tests/extensions/test_stable_abi.py",
    *(f"tests/serving/test_{name}.py" for name in ("graphs", "pools", "rope", "rotation", "shims")),
]

# By name: Python, torch, where torch comes from, and the tests. The simulator needs torch 2.9.
MATRIX = {
    "2.7.1": ("3.10", "2.7.1", "conda-forge", REDIRECT),
    "2.9.1": ("3.10", "2.9.1", "conda-forge", EVERYTHING),
    "2.13.0": ("3.12", "2.13.0", "conda-forge", EVERYTHING),
    "2.14.1": ("3.13", "2.14.1", "conda-forge", EVERYTHING),
    "2.14.1-cuda": ("3.14", "2.14.1", "PyPI", EVERYTHING),
}


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def prepare(home: Path, python: str, torch: str, origin: str, tests: list[str]) -> Path:
    interpreter = home / "bin/python"
    install = (interpreter, "-m", "pip", "install", "--quiet")
    if not (home / ".ready").exists():
        shutil.rmtree(home, ignore_errors=True)
        packages = [f"python={python}", "pip", "numpy", "pytest", "setuptools"]
        packages += [f"pytorch={torch}=cpu*"] if origin == "conda-forge" else []
        run("micromamba", "create", "--yes", "--quiet", "-p", home, "-c", "conda-forge", *packages)
        # PyPI's torch brings a Triton of its own.
        if origin == "PyPI":
            run(*install, f"torch=={torch}")
        elif tests is EVERYTHING:
            run(*install, "--constraint=constraints.txt", "triton")
        (home / ".ready").touch()
    run(*install, "--force-reinstall", f"{ROOT}[sim]")
    return interpreter


def main() -> None:
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed, and is not on PATH")
    if unknown := set(sys.argv[1:]) - set(MATRIX):
        sys.exit(f"no such row: {', '.join(unknown)}; there are {', '.join(MATRIX)}")
    results = {}
    for name in sys.argv[1:] or MATRIX:
        python, torch, origin, tests = MATRIX[name]
        interpreter = prepare(ROOT / "build/versions" / name, python, torch, origin, tests)
        command = [str(interpreter), "-m", "pytest", "-q", "--tb=short", *tests]
        command.append("--deselect=tests/sim/test_other_settings.py::test_the_oldest_triton")
        passed = subprocess.run(command, cwd=ROOT, check=False).returncode == 0
        results[f"torch {torch} from {origin}, Python {python}"] = passed
    for label, passed in results.items():
        print(f"{'ok' if passed else 'FAILED':<8}{label}")
    sys.exit(0 if all(results.values()) else 1)


if __name__ == "__main__":
    main()
