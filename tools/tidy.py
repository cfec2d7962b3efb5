"""Runs clang-tidy on the C, C++ and MUSA files given, on every core, with their builds' flags.

A source that has passed is not read again, in any checkout, until it changes, or a header that it
includes, its flags, the checks or clang-tidy. Delete ~/.cache/torchada-tidy to read all afresh.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

BUILDS = ("build/c", "build/wheel")
PASSED = Path.home() / ".cache/torchada-tidy"
PACKAGES = Path(sysconfig.get_path("platlib"))
# The command on PATH would start a Python for each source.
CLANG_TIDY = PACKAGES / "clang_tidy/data/bin/clang-tidy"

DEVICE_UNIT = Path("tests/lint/device.mu")
DEVICE_CODE = ("include/torchada/", "sim/sdk/", "src/driver/spares")
# The device's pass, as sim/mcc/compile.c starts it.
DEVICE_PASS = [
    *("-xcuda", "--cuda-device-only", "--cuda-path=/dev/null", "-nocudainc", "-nocudalib"),
    *("-std=c++20", "-Xclang", "-target-sdk-version=10.1"),
    *("-U__CUDA__", "-U__CUDA_ARCH__", "-U__NVPTX__", "-U__PTX__"),
    *("-D__MUSACC__", "-D__MUSA__", "-D__MUSA_ARCH__=310"),
    *("-DADA_SIM_ARCH=310", "-DADA_SIM_WARP_SIZE=32", "-DADA_SIM_IMAGE=image"),
    *("-isystemsim/sdk/compiler/include", "-includesim/sdk/compiler/prelude.hpp"),
    f"-idirafter{PACKAGES}/nvidia/cuda_cccl/include",
]


@functools.cache
def compile_commands(build: str) -> dict[Path, list[str]]:
    commands = defaultdict(list)
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        commands[Path(entry["file"]).resolve()].append(entry["command"])
    return dict(commands)


def options_for(source: Path) -> tuple[list[str], list[str]]:
    """clang-tidy's options, and the build's commands that they refer to."""
    for build in reversed(BUILDS):
        if commands := compile_commands(build).get(source.resolve()):
            return ["-p", build], commands
    # The rest is compiled at run time, against torch and the simulator's SDK.
    language = {".c": ["-std=gnu11"], ".cpp": ["-std=c++20"], ".mu": DEVICE_PASS}[source.suffix]
    headers = PACKAGES / "torch/include"
    theirs = [headers / name for name in ("", "torch/csrc/api/include", "kineto")]
    theirs.append(Path(sysconfig.get_path("include")))
    ours = ["include", "src", "sim", "sim/sdk/include", "sim/torch_musa/include"]
    ours.append("tests/lint/include")
    flags = [*(f"-isystem{folder}" for folder in theirs), *(f"-I{folder}" for folder in ours)]
    return ["--", *language, "-D_GNU_SOURCE", "-DTORCH_EXTENSION_NAME=extension", *flags], []


def in_any_checkout(text: str) -> str:
    return text.replace(f"{Path.cwd()}/", "")


@functools.cache
def digest_of(name: str) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest() if Path(name).is_file() else ""


def run_clang_tidy(source: Path, options: list[str]) -> set[str] | None:
    """The headers that a clean source includes, or None."""
    with tempfile.NamedTemporaryFile("r") as listed:
        listing = ["-sys-header-deps", "-header-include-file", listed.name]
        extra = [f"--extra-arg={word}" for each in listing for word in ("-Xclang", each)]
        command = [str(CLANG_TIDY), "--quiet", str(source), *extra, *options]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            print(result.stdout, result.stderr, file=sys.stderr)
            return None
        return {in_any_checkout(os.path.realpath(name)) for name in listed.read().splitlines()}


def check(source: Path) -> set[str] | None:
    """The files that a clean source was judged on, or None."""
    options, commands = options_for(source)
    question = repr([str(source), options, commands, metadata.version("clang-tidy")])
    record = PASSED / hashlib.sha256(in_any_checkout(question).encode()).hexdigest()
    known = json.loads(record.read_text()) if record.exists() else {}
    if known and all(digest_of(name) == digest for name, digest in known.items()):
        return set(known)
    settings = [folder / ".clang-tidy" for folder in source.parents]
    known = {str(path): digest_of(str(path)) for path in (source, *settings)}
    if (headers := run_clang_tidy(source, options)) is None:
        return None
    known |= {name: digest_of(name) for name in headers}
    with tempfile.NamedTemporaryFile("w", dir=PASSED, delete=False) as partial:
        json.dump(known, partial)
    os.replace(partial.name, record)
    return set(known)


def has_code(header: Path) -> bool:
    """Many of the SDK's headers only include another."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", header.read_text(), flags=re.DOTALL)
    return bool(re.search(r"^ *[^#\s]", text, re.MULTILINE))


def main() -> None:
    files = [Path(name) for name in sys.argv[1:]]
    sources = [path for path in files if path.suffix in (".c", ".cpp") or path == DEVICE_UNIT]
    sources.sort(key=lambda source: source.suffix == ".c")  # the slow ones first
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = [read for read in pool.map(check, sources) if read]
    print(f"clang-tidy: {len(clean)} of {len(sources)} files are clean")
    if len(clean) < len(sources):
        sys.exit(1)
    if DEVICE_UNIT in sources:
        unread = {str(path) for path in files if has_code(path)}.difference(*clean)
        if missed := sorted(name for name in unread if name.startswith(DEVICE_CODE)):
            sys.exit(f"No source includes {', '.join(missed)}. Add each to one in tests/lint.")


if __name__ == "__main__":
    main()
