"""Runs the compiler driver. It does the porting, and knows what is up to date."""

import contextlib
import functools
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from .. import _C
from .._atomic import replacing

PACKAGE = Path(__file__).parent.parent
TOOLKIT = PACKAGE / "toolkit"
_NVCC = str(TOOLKIT / "bin/nvcc")
_INCREMENTAL = "--torchada-incremental"
# Code that could not be ported may trap when it runs, so even a quiet build shows these.
_PORTER_WARNING = re.compile(r"^.*: warning: .* \[[a-z][a-z-]*\]\n", re.MULTILINE)


def musa_home() -> str | None:
    """The SDK that torch_musa builds with."""
    from torch_musa.utils import musa_extension

    return musa_extension.MUSA_HOME


def is_device_source(path: str) -> bool:
    return path.endswith((".cu", ".cuh", ".mu", ".muh"))


def library_on_musa(name: str) -> str:
    """Reads the answer from the linker script, `INPUT(-lNAME)`, that stands for a CUDA library."""
    script = TOOLKIT / "lib64" / f"lib{name}.so"
    return script.read_text().strip()[len("INPUT(-l") : -1] if script.is_file() else name


@functools.cache
def _standard() -> str:
    """The C++ standard that this torch builds extensions with."""
    builder = Path(torch.__file__).parent / "utils/cpp_extension.py"
    return "-std=c++20" if b"-std=c++20" in builder.read_bytes() else "-std=c++17"


def _version_macros() -> list[str]:
    """torch_musa's headers match its libraries only under these. 2.7.1 has no such file."""
    import torch_musa

    file = Path(torch_musa.__file__).parent / "share/musa_versions.json"
    versions = json.loads(file.read_bytes()) if file.is_file() else {}
    by_version = "1" if int(versions.pop("MUDNN_VERSION", 0)) >= 3300 else "0"
    c_api = versions and os.environ.get("USE_MUDNN_C_API", by_version) == "1"
    macros = [f"-D{name}={int(value)}" for name, value in versions.items()]
    return ["-DTORCH_MUSA_USE_MUDNN_C_API", *macros] if c_api else macros


def with_defaults(flags: Sequence[str], *, native: bool) -> list[str]:
    """Adds what torch_musa's builder adds, unless `flags` decide otherwise."""
    added = ["-fPIC", f"-D_GLIBCXX_USE_CXX11_ABI={int(torch._C._GLIBCXX_USE_CXX11_ABI)}"]
    added += _version_macros()
    # Before pybind11 3, torch had to tell an extension which build of it to pose as.
    for name in ("COMPILER_TYPE", "STDLIB", "BUILD_ABI"):
        if value := getattr(torch._C, f"_PYBIND11_{name}", None):
            added.append(f'-DPYBIND11_{name}="{value}"')
    if native and platform.machine() == "x86_64" and not any("-march=" in flag for flag in flags):
        added.append("-march=native")
    if not any(flag.startswith(("-std", "--std")) for flag in flags):
        added.append(_standard())
    return [*added, *flags]


def device_command(*arguments: str) -> list[str]:
    return [_NVCC, _INCREMENTAL, *arguments]


def host_command(*arguments: str, compiler: Sequence[str] = ()) -> list[str]:
    return [_NVCC, f"--torchada-host={shlex.join(compiler)}", _INCREMENTAL, *arguments]


def _run(command: Sequence[str], environment: dict[str, str]) -> tuple[int, str]:
    result = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return result.returncode, result.stdout.decode(errors="replace")


def _environment(commands: Sequence[Sequence[str]], failure: str) -> dict[str, str]:
    environment = dict(os.environ)
    if home := musa_home():
        environment["MUSA_HOME"] = home
    if any(command[1] == _INCREMENTAL for command in commands):
        # Asking the card takes time, so it is done once for all the sources.
        status, answer = _run([_NVCC, "--torchada-target"], environment)
        if status:
            raise RuntimeError(f"{failure}: {answer}")
        lines = answer.splitlines()
        environment["MTGPU_TARGET"] = ";".join(line for line in lines if line.startswith("mp_"))
        sys.stderr.writelines(f"{line}\n" for line in lines if not line.startswith("mp_"))
    return environment


def job_count() -> int:
    chosen = os.environ.get("MAX_JOBS", "")
    return int(chosen) if chosen.isdecimal() and int(chosen) else len(os.sched_getaffinity(0))


def run_all(commands: Sequence[Sequence[str]], *, jobs: int, verbose: bool, failure: str) -> None:
    """Runs the commands side by side. After one has failed, no more are started."""
    environment = _environment(commands, failure)
    errors: list[str] = []

    def run_one(command: Sequence[str]) -> None:
        if errors:
            return
        status, output = _run([*command, *(["--torchada-verbose"] * verbose)], environment)
        if status:
            errors.append(f"{output}\nThe command was: {shlex.join(command)}")
        elif verbose:
            print(output, end="", flush=True)
        else:
            sys.stderr.writelines(_PORTER_WARNING.findall(output))

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run_one, commands))
    if errors:
        raise RuntimeError(f"{failure}:\n{errors[0]}")


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Holds a lock on a build folder. It dies with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".torchada.flock", "a") as lock:
        # Without locks, work may be done twice; but every file still appears whole.
        with contextlib.suppress(OSError):
            _C.lock(lock)
        yield


def write_if_changed(filename: str | Path, text: str) -> None:
    path, content = Path(filename), text.encode("utf-8", "surrogateescape")
    with locked(path.parent):
        if not path.exists() or path.read_bytes() != content:
            with replacing(str(path)) as draft:
                Path(draft).write_bytes(content)


def prefixed(prefix: str, values: Iterable[str | Path]) -> list[str]:
    return [f"{prefix}{value}" for value in values]
