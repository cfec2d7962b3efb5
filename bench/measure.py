"""Timing for comparisons on a busy machine: the contenders take turns, in short bursts."""

import platform
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return f"{models[0] if models else platform.machine()}, Python {platform.python_version()}"


def stopwatch(statement: str, namespace: dict[str, Any]) -> Callable[[], float]:
    """A function that times a burst of about half a millisecond, and returns ns for each call.

    Bursts are short so that some run with no interruption.
    """
    timer = timeit.Timer(statement, globals=namespace)
    once = min(timer.repeat(5, 20)) / 20
    calls = max(10, int(0.0005 / once))
    return lambda: min(timer.repeat(5, calls)) / calls * 1e9


def compare(first: Sequence[float], second: Sequence[float]) -> tuple[float, float, float]:
    """The median of each, and of their ratios turn by turn, which a drifting clock leaves alone."""
    return median(first), median(second), median(a / b for a, b in zip(first, second, strict=True))
