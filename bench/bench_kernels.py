"""Simulated kernels against plain C loops that do the same, both at -O2. No card is measured."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable
from pathlib import Path

from measure import compare, machine

ROUNDS, LIMIT, SIDE = 31, 3, 1024
TORCHADA = str(Path(sys.executable).parent / "torchada")
PARAMETERS = "(const float *x, float *y, int n)"

FLAT = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
SQUARE = "int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y;"
STENCIL = (
    "y[r * n + c] = x[r * n + c - 1] + x[r * n + c + 1] + x[r * n + c - n] + x[r * n + c + n];"
)
EACH = "for (int i = 0; i < n * n; i++)"

# The kernel, its shape, and the loop. Those that have barriers are shown, and have no limit.
CASES = {
    "saxpy": (
        f"{FLAT} if (i < n * n) y[i] += 2 * x[i];",
        "n * n / 256, 256",
        f"{EACH} y[i] += 2 * x[i];",
    ),
    "silu": (
        f"{FLAT} if (i < n * n) y[i] = x[i] / (1 + expf(-x[i]));",
        "n * n / 256, 256",
        f"{EACH} y[i] = x[i] / (1 + expf(-x[i]));",
    ),
    "stencil": (
        f"{SQUARE} if (r > 0 && c > 0 && r < n - 1 && c < n - 1) {STENCIL}",
        "dim3(n / 16, n / 16), dim3(16, 16)",
        f"for (int r = 1; r < n - 1; r++) for (int c = 1; c < n - 1; c++) {STENCIL}",
    ),
    "histogram": (
        f"{FLAT} if (i < n * n) atomicAdd(&y[(int)x[i]], 1.0f);",
        "n * n / 256, 256",
        f"{EACH} y[(int)x[i]] += 1;",
    ),
    "reverse_with_barrier": (
        f"__shared__ float s[256]; {FLAT} s[threadIdx.x] = x[i]; __syncthreads();"
        "y[i] = s[255 - threadIdx.x];",
        "n * n / 256, 256",
        f"{EACH} y[i] = x[i ^ 255];",
    ),
}


def build(folder: Path) -> tuple[ctypes.CDLL, ctypes.CDLL]:
    kernels = [
        f"__global__ void {name}_kernel{PARAMETERS} {{ {body} }}\n"
        f'extern "C" void {name}{PARAMETERS} {{ {name}_kernel<<<{shape}>>>(x, y, n); }}\n'
        for name, (body, shape, _) in CASES.items()
    ]
    loops = [f"void {name}{PARAMETERS} {{ {loop} }}\n" for name, (*_, loop) in CASES.items()]
    (folder / "kernels.cu").write_text("".join(kernels))
    (folder / "loops.c").write_text("".join(["#include <math.h>\n", *loops]))
    environment = os.environ | {"TORCHADA_SIM": "1", "TORCHADA_CACHE_DIR": str(folder)}
    for start in ([TORCHADA, "nvcc", "kernels.cu"], ["cc", "loops.c"]):
        command = [*start, "-O2", "-fPIC", "-shared", "-lm", "-o", f"{start[-1]}.so"]
        subprocess.run(command, cwd=folder, env=environment, check=True)
    return ctypes.CDLL(str(folder / "kernels.cu.so")), ctypes.CDLL(str(folder / "loops.c.so"))


def nanoseconds(function: Callable[..., object], *arrays: "array[float]") -> float:
    """For each element. The simulated card can read the host's memory, so both get the same."""
    pointers = [ctypes.c_void_p(each.buffer_info()[0]) for each in arrays]
    start = time.thread_time_ns()
    function(*pointers, SIDE)
    return (time.thread_time_ns() - start) / SIDE**2


def main() -> None:
    x = array("f", (index * 37 % 61 for index in range(SIDE**2)))
    print(f"{SIDE**2:,} threads, in ns each ({machine()}); without barriers the limit is {LIMIT}")
    print(f"{'':24}{'C loop':>8}{'kernel':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        libraries = build(Path(folder))
        for name in CASES:
            results = [array("f", bytes(4 * SIDE**2)) for _ in libraries]
            times: list[list[float]] = [[], []]
            for _ in range(ROUNDS):
                for library, y, taken in zip(libraries, results, times, strict=True):
                    taken.append(nanoseconds(library[name], x, y))
            if results[0] != results[1] or not any(results[0]):
                sys.exit(f"{name}: the kernel and the loop disagree")
            kernel, loop, ratio = compare(*times)
            print(f"{name:24}{loop:8.2f}{kernel:8.2f}{ratio:7.2f}")


if __name__ == "__main__":
    main()
