"""Fetches pinned packages with pip and unpacks them under build/, for the tools that read them."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

# Real CUDA extensions, on which the porter is checked and timed.
PROJECTS = (
    "torch-scatter==2.1.2",
    "causal-conv1d==1.7.0",
    "mamba-ssm==2.3.2.post1",
    "deepspeed==0.19.8",
    "flash-attn==2.8.3.post2",
)

# pip runs an sdist's setup.py to read its name; these keep that from looking for nvcc.
_NO_CUDA_BUILD = {
    f"{project}_SKIP_CUDA_BUILD": "TRUE"
    for project in ("CAUSAL_CONV1D", "MAMBA", "FLASH_ATTENTION", "FAST_HADAMARD_TRANSFORM")
} | {"BUILD_NO_CUDA": "1"}


def _fetch(
    pin: str,
    place: Path,
    flags: list[str],
    unpack: Callable[[Path, Path], Path],
    launcher: Sequence[str] = (),
) -> Path:
    """Returns the folder that holds the package. It appears whole or not at all."""
    folder = place / pin.replace("==", "-")
    if not folder.is_dir():
        print(f"fetching {pin}", file=sys.stderr)
        place.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            pip = [*launcher, sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            subprocess.run(
                [*pip, *flags, "--dest", scratch, pin], check=True, env=os.environ | _NO_CUDA_BUILD
            )
            (archive,) = Path(scratch).iterdir()
            shutil.move(unpack(archive, Path(scratch, "unpacked")), folder)
    return folder


def _unpack_headers(archive: Path, into: Path) -> Path:
    with zipfile.ZipFile(archive) as wheel:
        wheel.extractall(into, [name for name in wheel.namelist() if "/include/" in name])
    return into


def _unpack_wheel(archive: Path, into: Path) -> Path:
    with zipfile.ZipFile(archive) as wheel:
        wheel.extractall(into)
    return into


def _unpack_either(archive: Path, into: Path) -> Path:
    return (_unpack_wheel if archive.suffix == ".whl" else _unpack_sdist)(archive, into)


def _unpack_sdist(archive: Path, into: Path) -> Path:
    with tarfile.open(archive) as sdist:
        sdist.extractall(into, filter="data")
    (top,) = into.iterdir()
    return top


def headers(pin: str) -> Path:
    """The include folder of one of NVIDIA's wheels."""
    folder = _fetch(pin, BUILD / "nvidia", ["--only-binary", ":all:"], _unpack_headers)
    return min(folder.rglob("include"), key=lambda path: (len(path.parts), path))


def sources(pin: str, place: Path, launcher: Sequence[str] = ()) -> Path:
    """The folder, under `place`, that holds a package's sdist. pip runs its setup.py, under
    `launcher`."""
    return _fetch(
        pin, place, ["--no-binary", ":all:", "--no-build-isolation"], _unpack_sdist, launcher
    )


def published(pin: str, place: Path) -> Path:
    """Likewise for what pip would install: a wheel, if there is one."""
    return _fetch(pin, place, [], _unpack_either)


def projects() -> Path:
    """A folder with the sources of each of PROJECTS. Needs torch, which their setup.py imports."""
    for pin in PROJECTS:
        sources(pin, BUILD / "projects")
    return BUILD / "projects"


def port(*arguments: str | Path) -> bytes:
    """What `torchada port` prints. It writes all of a project whose numbers it refuses, too."""
    command = [Path(sys.executable).parent / "torchada", "port", *arguments]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode and not done.stderr.endswith(b"[wrong-numbers]\n"):
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout
