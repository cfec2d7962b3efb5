"""How fast real CUDA projects are ported: against copying them, and against PyTorch's hipify."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import machine

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
import packages

TORCHADA = str(Path(sys.executable).parent / "torchada")
TARGET_COPY_RATIO, TARGET_HIPIFY_RATIO, TARGET_MAP_MS = 1.0, 30, 3
ROUNDS, STARTS = 9, 200

# Prints hipify's own time, which leaves out importing torch.
HIPIFY = """
import contextlib, io, sys, time
from torch.utils.hipify import hipify_python
tree = sys.argv[1]
suffixes = (".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp", ".inl", ".inc")
start = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()):
    hipify_python.hipify(
        tree, output_directory=tree, extensions=suffixes, show_progress=False,
        is_pytorch_extension=True,
    )
print(time.perf_counter() - start)
"""


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def seconds(call: Callable[..., object], *arguments: str | Path) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def take_turns(contenders: dict[str, Callable[[Path], float]], scratch: Path) -> dict[str, float]:
    """Each contender's median time to make a new tree. The order changes with each round."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    order = list(contenders)
    for turn in range(ROUNDS):
        for name in order[turn % len(order) :] + order[: turn % len(order)]:
            times[name].append(contenders[name](scratch / "out"))
            shutil.rmtree(scratch / "out")
    return {name: statistics.median(values) for name, values in times.items()}


def time_tree(tree: Path, scratch: Path) -> dict[str, float]:
    return take_turns(
        {
            "cp": lambda out: seconds(run, "cp", "-r", tree, out),
            "port": lambda out: seconds(packages.port, tree, "-o", out),
            "one": lambda out: seconds(packages.port, "-j1", tree, "-o", out),
        },
        scratch,
    )


def time_hipify(tree: Path, scratch: Path) -> float:
    """It works on a copy, which it is given for free."""
    copy = shutil.copytree(tree, scratch / "hip", symlinks=True)
    command = [sys.executable, "-c", HIPIFY, str(copy)]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    shutil.rmtree(copy)
    return float(printed)


def print_row(name: str, row: dict[str, float]) -> None:
    print(
        f"{name:24}{row['size'] / 1e6:6.1f}{row['cp'] * 1e3:8.1f}ms{row['port'] * 1e3:8.1f}ms"
        f"{row['port'] / row['cp']:9.2f}{row['one'] / row['cp']:10.2f}"
        f"{row['hipify']:9.2f}s{row['hipify'] / row['port']:13.0f}"
    )


def main() -> None:
    print(f"Porting a tree ({machine()}, {len(os.sched_getaffinity(0))} cores)")
    print(
        f"targets: port/cp at most {TARGET_COPY_RATIO}, hipify/port at least {TARGET_HIPIFY_RATIO}"
    )
    print(f"{'':24}{'MB':>6}{'cp -r':>10}{'port':>10}{'port/cp':>9}{'1 thread':>10}", end="")
    print(f"{'hipify':>10}{'hipify/port':>13}")
    with tempfile.TemporaryDirectory(dir=packages.projects().parent) as folder:
        scratch = Path(folder)
        rows = []
        for tree in sorted(packages.projects().iterdir()):
            size = sum(path.stat().st_size for path in tree.rglob("*") if path.is_file())
            rows.append(
                {"size": size, "hipify": time_hipify(tree, scratch)} | time_tree(tree, scratch)
            )
            print_row(tree.name, rows[-1])
    print_row("all", {name: sum(row[name] for row in rows) for name in rows[0]})
    pairs = [
        (seconds(run, TORCHADA, "map", "cudaMalloc"), seconds(run, "true")) for _ in range(STARTS)
    ]
    mapping, nothing = (statistics.median(times) * 1e3 for times in zip(*pairs, strict=True))
    print(
        f"torchada map cudaMalloc: {mapping:.2f} ms (target: under {TARGET_MAP_MS}); "
        f"starting `true` takes {nothing:.2f} ms"
    )


if __name__ == "__main__":
    main()
