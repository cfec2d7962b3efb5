"""Simulated kernels against plain C loops, both at -O2, and against PoCL. No card is measured.

    python bench/bench_kernels.py [TORCHADA]

TORCHADA is the command of another installation to measure, such as an older release.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy
import pocl
from measure import compare, machine

ROUNDS, SIDE = 31, 1024
LIMIT, BARRIER_LIMIT = 2.5, 15
TORCHADA = sys.argv[1] if sys.argv[1:] else str(Path(sys.executable).parent / "torchada")
PARAMETERS = "(const float *x, float *y, int n)"

FLAT = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
SQUARE = "int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y;"
STENCIL = (
    "y[r * n + c] = x[r * n + c - 1] + x[r * n + c + 1] + x[r * n + c - n] + x[r * n + c + n];"
)
EACH = "for (int i = 0; i < n * n; i++)"

LINE, TILE = (256, 1), (16, 16)

# The kernel, its block, and the loop.
CASES = {
    "saxpy": (
        f"{FLAT} if (i < n * n) y[i] += 2 * x[i];",
        LINE,
        f"{EACH} y[i] += 2 * x[i];",
    ),
    "silu": (
        f"{FLAT} if (i < n * n) y[i] = x[i] / (1 + expf(-x[i]));",
        LINE,
        f"{EACH} y[i] = x[i] / (1 + expf(-x[i]));",
    ),
    "stencil": (
        f"{SQUARE} if (r > 0 && c > 0 && r < n - 1 && c < n - 1) {STENCIL}",
        TILE,
        f"for (int r = 1; r < n - 1; r++) for (int c = 1; c < n - 1; c++) {STENCIL}",
    ),
    "histogram": (
        f"{FLAT} if (i < n * n) atomicAdd(&y[(int)x[i]], 1.0f);",
        LINE,
        f"{EACH} y[(int)x[i]] += 1;",
    ),
    "reverse_with_barrier": (
        f"__shared__ float s[256]; {FLAT} s[threadIdx.x] = x[i]; __syncthreads();"
        "y[i] = s[255 - threadIdx.x];",
        LINE,
        f"{EACH} y[i] = x[i ^ 255];",
    ),
}


def extent(block: tuple[int, int]) -> tuple[int, int]:
    return (SIDE, SIDE) if block == TILE else (SIDE**2, 1)


def shape(block: tuple[int, int]) -> str:
    grid = tuple(whole // part for whole, part in zip(extent(block), block, strict=True))
    return f"dim3{grid}, dim3{block}"


def build(folder: Path) -> tuple[ctypes.CDLL, ctypes.CDLL]:
    kernels = [
        f"__global__ void {name}_kernel{PARAMETERS} {{ {body} }}\n"
        f'extern "C" void {name}{PARAMETERS} {{ {name}_kernel<<<{shape(block)}>>>(x, y, n); }}\n'
        for name, (body, block, _) in CASES.items()
    ]
    loops = [f"void {name}{PARAMETERS} {{ {loop} }}\n" for name, (*_, loop) in CASES.items()]
    (folder / "kernels.cu").write_text("".join(kernels))
    (folder / "loops.c").write_text("".join(["#include <math.h>\n", *loops]))
    environment = os.environ | {"TORCHADA_SIM": "1", "TORCHADA_CACHE_DIR": str(folder)}
    for start in ([TORCHADA, "nvcc", "kernels.cu"], ["cc", "loops.c"]):
        command = [*start, "-O2", "-fPIC", "-shared", "-lm", "-o", f"{start[-1]}.so"]
        subprocess.run(command, cwd=folder, env=environment, check=True)
    return ctypes.CDLL(str(folder / "kernels.cu.so")), ctypes.CDLL(str(folder / "loops.c.so"))


def nanoseconds(function: Callable[[], object]) -> float:
    """For each element, by the clock on the wall: the simulator and PoCL use all cores."""
    start = time.perf_counter_ns()
    function()
    return (time.perf_counter_ns() - start) / SIDE**2


def address(numbers: "array[float]") -> ctypes.c_void_p:
    """The simulated card can read the host's memory, so all contenders get the same."""
    return ctypes.c_void_p(numbers.buffer_info()[0])


def main() -> None:
    x = array("f", (index * 37 % 61 for index in range(SIDE**2)))
    queue = pocl.find()
    print(f"{SIDE**2:,} threads, in ns each ({machine()}, {len(os.sched_getaffinity(0))} cores)")
    print(f"The limit of the ratio is {LIMIT}, and {BARRIER_LIMIT} with a barrier")
    print(f"{'':24}{'C loop':>8}{'kernel':>8}{'ratio':>7}", end="")
    print(f"{'PoCL':>8}{'ratio':>7}" if queue else "  (PoCL is missing: install pocl-opencl-icd)")
    with tempfile.TemporaryDirectory() as folder:
        libraries = build(Path(folder))
        for name, (body, block, _) in CASES.items():
            results = [array("f", bytes(4 * SIDE**2)) for _ in range(3 if queue else 2)]
            runs: list[Callable[[], object]] = [
                partial(library[name], address(x), address(y), SIDE)
                for library, y in zip(libraries, results, strict=False)
            ]
            if queue:
                runs.append(pocl.prepare(queue, body, extent(block), block, (x, results[2], SIDE)))
            times = list(
                zip(*([nanoseconds(run) for run in runs] for _ in range(ROUNDS)), strict=True)
            )
            if not any(results[1]) or not all(numpy.allclose(y, results[1]) for y in results):
                sys.exit(f"{name}: the kernels and the loop disagree")
            kernel, loop, ratio = compare(list(times[0]), list(times[1]))
            row = f"{name:24}{loop:8.2f}{kernel:8.2f}{ratio:7.2f}"
            if queue:
                peer, _, ratio = compare(list(times[2]), list(times[1]))
                row += f"{peer:8.2f}{ratio:7.2f}"
            print(row)


if __name__ == "__main__":
    main()
    # PoCL aborts if Python lets go of it while shutting down.
    sys.stdout.flush()
    os._exit(0)
