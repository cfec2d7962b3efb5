"""What `load` and `load_inline` do on MUSA, once torch has sorted out their arguments."""

import hashlib
import importlib.util
import os
import shlex
import shutil
import sysconfig
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from . import _callers, _driver, _paths

Flags = Sequence[str] | None

# For each library that this process has loaded: the state of its file, and what loading it gave.
_loaded: dict[Path, list[tuple[tuple[int, int], Any]]] = {}


def _words(flags: Flags) -> list[str]:
    """torch passes these through ninja and a shell, so callers have quoted them for both."""
    text = " ".join(map(os.fspath, flags or ()))
    try:
        return shlex.split(text.replace("$$", "$"))
    except ValueError as error:
        raise ValueError(f"flags are quoted as for a shell, and these are not: {text}") from error


def _remove_stale_baton(folder: Path) -> None:
    """torch's own lock is a file, which a killed build leaves behind for good."""
    baton = folder / "lock"
    if baton.is_file():
        warnings.warn(f"removing the stale JIT build lock {baton}", stacklevel=4)
        baton.unlink(missing_ok=True)


def _open(name: str, library: Path, is_python_module: bool) -> Any:
    if not is_python_module:
        torch.ops.load_library(str(library))
        return None
    spec = importlib.util.spec_from_file_location(name, library)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load(name: str, library: Path, is_python_module: bool) -> Any:
    state = library.stat().st_ino, library.stat().st_mtime_ns
    versions = _loaded.setdefault(library, [])
    if not versions or (is_python_module and versions[-1] == (state, None)):
        versions.append((state, _open(name, library, is_python_module)))
    elif versions[-1][0] != state:
        # The dynamic linker and Python both remember a library by its name, so this needs another.
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            copy = Path(shutil.copy(library, folder))
            versions.append((state, _open(f"v{len(versions)}.{name}", copy, is_python_module)))
    return versions[-1][1] if is_python_module else str(library)


def compile_and_load(
    name: str,
    sources: Sequence[str],
    extra_cflags: Flags,
    extra_cuda_cflags: Flags,
    extra_sycl_cflags: Flags,
    extra_ldflags: Flags,
    extra_include_paths: Flags,
    build_directory: str | Path,
    verbose: bool,
    with_cuda: bool | None,
    with_sycl: bool | None,
    is_python_module: bool,
    is_standalone: bool,
    keep_intermediates: bool = True,
) -> Any:
    """Has the signature of torch's `_jit_compile`."""
    if is_python_module and is_standalone:
        raise ValueError("`is_python_module` and `is_standalone` are mutually exclusive.")
    sources = list(map(os.path.abspath, sources))
    if with_sycl or any(source.endswith(".sycl") for source in sources):
        raise RuntimeError("SYCL extensions are not supported on MUSA")
    on_device = bool(with_cuda) or any(map(_driver.is_device_source, sources))
    folder = Path(build_directory).absolute()
    library = folder / (name if is_standalone else f"{name}.so")

    common = _driver.prefixed("-I", map(os.path.abspath, extra_include_paths or ()))
    python = sysconfig.get_path("include", scheme="posix_prefix")
    common += _driver.prefixed("-isystem", [*_paths.device_includes(), python])
    if not is_standalone:
        common += [f"-DTORCH_EXTENSION_NAME={name}", "-DTORCH_API_INCLUDE_EXTENSION_H"]
    host = _driver.with_defaults(_words(extra_cflags))
    device = _driver.with_defaults(_words(extra_cuda_cflags))

    objects, commands = [], []
    for source in sources:
        key = hashlib.sha256(os.fsencode(f"{name} {source}")).hexdigest()[:12]
        objects.append(str(folder / f"{Path(source).stem}.{key}.o"))
        files = ("-c", source, "-o", objects[-1])
        if _driver.is_device_source(source) or "force_mcc" in host:
            commands.append(_driver.device_command(*common, *device, "-x", "musa", *files))
        else:
            commands.append(_driver.host_command(*common, *host, *files))

    libraries = [*_paths.TORCH_LIBRARIES, *([] if is_standalone else ["torch_python"])]
    link = _driver.host_command(
        *objects,
        *([] if is_standalone else ["-shared"]),
        *_words(extra_ldflags),
        *_driver.prefixed("-L", _paths.link_folders([])),
        *_driver.prefixed("-l", [*libraries, *(_paths.musa_libraries() if on_device else [])]),
        *_paths.run_paths(),
        *("-o", str(library)),
    )
    failure = f"Error building extension '{name}'"
    jobs, knows_musa = _driver.job_count(), _callers.know_musa()
    with _driver.locked(folder):
        _remove_stale_baton(folder)
        for step in (commands, [link]):
            _driver.run_all(
                step, jobs=jobs, verbose=verbose, failure=failure, knows_musa=knows_musa
            )
        return str(library) if is_standalone else _load(name, library, is_python_module)
