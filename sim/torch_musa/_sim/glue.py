"""Compiles the C++ glue against the installed torch, at first need, and loads it."""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import torch

from .cache import build_once
from .runtime import PACKAGE, SDK

_TORCH = Path(torch.__file__).parent
TORCH_HEADERS = _TORCH / "include"
if not (TORCH_HEADERS / "ATen").is_dir():
    # conda links torch's libraries into the package, and leaves the headers by the originals.
    TORCH_HEADERS = (_TORCH / "lib/libtorch_cpu.so").resolve().parent.parent / "include"
_SOURCES = PACKAGE / "csrc"
_FLAGS = [
    *("-std=c++20", "-O2", "-fPIC", "-shared", "-fvisibility=hidden"),
    "-DAT_PER_OPERATOR_HEADERS",
    f"-D_GLIBCXX_USE_CXX11_ABI={int(torch._C._GLIBCXX_USE_CXX11_ABI)}",
]


def _fingerprint() -> str:
    """Covers what the library is made from, and not where that lies: it has no paths in it."""
    built_torch = (torch.__version__, torch.version.git_version, os.uname().machine)
    size = (_TORCH / "lib/libtorch_cpu.so").stat().st_size
    digest = hashlib.sha256(repr((built_torch, size, _FLAGS)).encode())
    headers = [*SDK.rglob("*.h"), *(PACKAGE / "include").rglob("*.*h")]
    for source in sorted([*_SOURCES.rglob("*.[hc]*"), *headers]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _compiler() -> list[str]:
    chosen = shlex.split(os.environ.get("CXX", ""))
    for command in [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    missing = f"CXX names {chosen[0]!r}, which was not found" if chosen else "none is on PATH"
    raise RuntimeError(
        f"the simulated card needs a C++20 compiler for its first start, but {missing}; "
        "install g++, or set CXX"
    )


def _compile(output: Path) -> None:
    command = [
        *_compiler(),
        *_FLAGS,
        *("-isystem", str(TORCH_HEADERS), "-isystem", str(_TORCH / "include/kineto")),
        *("-I", str(SDK / "include")),
        *(f"-I{folder}" for folder in (PACKAGE / "include", PACKAGE.parent)),
        *(str(_SOURCES / "glue/glue.cpp"), "-o", str(output)),
        *(f"-L{folder}/lib" for folder in (_TORCH, SDK, PACKAGE)),
        *("-lc10", "-ltorch_cpu", "-lmusart", "-lmusa_python", "-pthread"),
    ]
    print(
        f"torchada: compiling the simulated card for torch {torch.__version__} "
        "(once; under a minute)",
        file=sys.stderr,
        flush=True,
    )
    # The launcher's compilers would port the glue, and import torch_musa to learn how.
    unported = os.environ | {"TORCHADA_PORTED": "1"}
    result = subprocess.run(command, env=unported, capture_output=True, errors="replace")
    if result.returncode:
        raise RuntimeError(
            f"the simulated card did not compile:\n{shlex.join(command)}\n{result.stderr[-4000:]}"
        )
    with output.open("ab") as library:
        library.write(hashlib.sha256(output.read_bytes()).digest())


def _is_whole(library: Path) -> bool:
    """A library ends with its own digest: loading one that was cut short kills the process."""
    content = library.read_bytes() if library.is_file() else b""
    return hashlib.sha256(content[:-32]).digest() == content[-32:]


def load() -> None:
    """Registers the backend with torch, and the operators in `torch.ops._musa_sim`."""
    if torch.__version__ < (2, 9):
        raise RuntimeError(f"the simulated card needs torch 2.9 or later, not {torch.__version__}")
    library = build_once(f"glue-{_fingerprint()}.so", _compile, _is_whole)
    try:
        ctypes.CDLL(str(library))
    except OSError as error:
        raise RuntimeError(f"{error}; delete that file to have it compiled again") from error
