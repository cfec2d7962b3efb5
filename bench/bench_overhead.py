"""What the adapter costs: the CUDA spelling with it on, against the MUSA spelling with it off.

It uses the simulated card unless torch_musa is installed. The ratios are about the adapter; the
times are the simulator's, and say nothing of a card.
"""

import os
import statistics
import subprocess
import sys
from importlib.util import find_spec

from measure import compare, machine, stopwatch

TARGET_RATIO, TARGET_IMPORT_MS = 1.05, 50
ROUNDS, IMPORTS = 150, 5

STATEMENTS = (
    'torch.device("cuda")',
    'torch.device("cuda:0")',
    'torch.empty(4, device="cuda")',
    'on_cpu.to("cuda")',
    'on_card.to("cuda")',
    "on_cpu.cuda()",
    "on_card.is_cuda",
    "torch.cuda.current_device()",
)

TIME_IMPORT = """
import time, torch, torch_musa
start = time.perf_counter()
import torchada
print(time.perf_counter() - start)
assert torchada.is_musa_platform()
"""


def report(label: str, figures: str, met: bool) -> None:
    print(f"{label:<34}{figures}{'' if met else '  MISSES THE TARGET'}")


def compare_calls() -> None:
    import torchada  # isort: skip
    import torch

    print(f"torch {torch.__version__} on {torch.musa.get_device_name()}; {machine()}")
    names = {"torch": torch, "on_cpu": torch.ones(4), "on_card": torch.ones(4, device="musa")}
    adapted = [stopwatch(statement, names) for statement in STATEMENTS]
    direct = [stopwatch(statement.replace("cuda", "musa"), names) for statement in STATEMENTS]
    with_adapter, without = [], []
    for _ in range(ROUNDS):
        with_adapter.append([measure() for measure in adapted])
        torchada.undo_patches()
        without.append([measure() for measure in direct])
        torchada.apply_patches()
    print(f"{'':<34}{'adapter':>10}{'direct':>11}{'ratio':>8}")
    for index, statement in enumerate(STATEMENTS):
        ours, theirs, ratio = compare(
            [row[index] for row in with_adapter], [row[index] for row in without]
        )
        report(statement, f"{ours:>7.0f} ns{theirs:>8.0f} ns{ratio:>8.2f}", ratio <= TARGET_RATIO)


def time_import() -> None:
    command = [sys.executable, "-c", TIME_IMPORT]
    times = [float(subprocess.check_output(command)) * 1000 for _ in range(IMPORTS)]
    median = statistics.median(times)
    report("import torchada, after torch_musa", f"{median:>7.1f} ms", median <= TARGET_IMPORT_MS)


if __name__ == "__main__":
    if not find_spec("torch_musa"):
        os.environ["TORCHADA_SIM"] = "1"
    compare_calls()
    time_import()
