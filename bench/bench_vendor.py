"""Our package beside the vendor's, each in a process of its own on the simulated card.

The two take turns, on one core. The operations are those of the vendor's own benchmark, with
factories, moves and the import added.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from measure import compare, machine, stopwatch

ROUNDS = 40
NOISE = 0.95

STATEMENTS = (
    "torch.cuda.device_count()",
    "torch.cuda.current_device()",
    "torch.cuda.is_available()",
    "torch.cuda.Stream",
    "torch.cuda.Event",
    "cudart.cudaHostRegister",
    'torch.device("cuda")',
    'torch.device("cuda:0")',
    'torch.device("cuda", 0)',
    "on_cpu.is_cuda",
    "on_card.is_cuda",
    "on_card.device.type",
    '_translate_device("cuda")',
    '_translate_device("cuda:0")',
    '_translate_device("cpu")',
    "_translate_device(None)",
    "torch.backends.cuda.is_built()",
    "detect_platform()",
    "is_musa_platform()",
    'torch.empty(4, device="cuda")',
    'torch.zeros(4, device="cuda")',
    "torch.empty(4)",
    'on_cpu.to("cuda")',
    'on_card.to("cuda")',
    "on_cpu.cuda()",
)


def serve() -> None:
    """Prints the time of the import, then times one statement for each line of input."""
    import torch

    import torch_musa  # noqa: F401

    start = time.perf_counter()
    import torchada

    import_ms = (time.perf_counter() - start) * 1000
    from torchada._patch import _translate_device

    names = {"torch": torch, "_translate_device": _translate_device}
    names |= {name: getattr(torchada, name) for name in ("detect_platform", "is_musa_platform")}
    names |= {"on_cpu": torch.ones(4), "on_card": torch.ones(4).cuda()}
    names["cudart"] = torch.cuda.cudart()
    watches = [stopwatch(statement, names) for statement in STATEMENTS]
    print("ready", json.dumps(import_ms), flush=True)
    for line in sys.stdin:
        print(watches[int(line)](), flush=True)


class Contender:
    def __init__(self, python: Path | str) -> None:
        self._process = subprocess.Popen(
            [python, "-W", "ignore", __file__, "serve"],
            env=os.environ | {"TORCHADA_SIM": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        ready = next(line for line in self._replies if line.startswith("ready "))
        self.import_ms = float(ready.split()[1])
        os.sched_setaffinity(self._process.pid, {min(os.sched_getaffinity(0))})

    def time(self, index: int) -> float:
        print(index, file=self._requests, flush=True)
        return float(self._replies.readline())

    def stop(self) -> None:
        self._process.communicate()


def report(label: str, pairs: list[tuple[float, float]], unit: str) -> None:
    ours, theirs, ratio = compare(*zip(*pairs, strict=True))
    verdict = "" if 1 / ratio >= NOISE else "  SLOWER"
    print(f"{label:<34}{ours:>7.0f} {unit}{theirs:>8.0f} {unit}{1 / ratio:>9.2f}{verdict}")


def main() -> None:
    sys.path.append(str(Path(__file__).parent.parent / "tools"))
    import vendor_peer

    Contender(vendor_peer.interpreter()).stop()  # its first import compiles an extension
    ours, theirs = Contender(sys.executable), Contender(vendor_peer.interpreter())
    print(f"{vendor_peer.REQUIREMENT} on the simulated card; {machine()}")
    print(f"{'':<34}{'ours':>10}{'vendor':>11}{'speed-up':>9}")
    for index, statement in enumerate(STATEMENTS):
        report(statement, [(ours.time(index), theirs.time(index)) for _ in range(ROUNDS)], "ns")
    report("import torchada, after torch_musa", [(ours.import_ms, theirs.import_ms)], "ms")
    ours.stop()
    theirs.stop()


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else main()
