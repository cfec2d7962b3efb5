"""Runs every benchmark, and saves the results in build/bench with the machine and the device."""

import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from measure import machine

HERE = Path(__file__).resolve().parent


def describe_host() -> str:
    simulate = [] if find_spec("torch_musa") else ["--sim"]
    doctor = [str(Path(sys.executable).parent / "torchada"), "doctor", "--json", *simulate]
    report = json.loads(subprocess.check_output(doctor))
    versions = ", ".join(f"{name} {version}" for name, version in report["versions"].items())
    return (
        f"machine: {machine()}, {len(os.sched_getaffinity(0))} cores\n"
        f"device: {', '.join(sorted({card['name'] for card in report['devices']}))}\n"
        f"versions: {versions}\n"
    )


def main() -> None:
    texts, failed = [describe_host()], False
    print(texts[0], flush=True)
    for script in sorted(HERE.glob("bench_*.py")):
        result = subprocess.run(
            [sys.executable, script], stdout=subprocess.PIPE, text=True, check=False
        )
        print(result.stdout, flush=True)
        texts.append(result.stdout)
        failed |= result.returncode != 0
    saved = HERE.parent / "build/bench" / time.strftime("%Y-%m-%dT%H%M%S.txt")
    saved.parent.mkdir(parents=True, exist_ok=True)
    partial = saved.with_suffix(".partial")
    partial.write_text("\n".join(texts), encoding="utf-8")
    partial.replace(saved)
    print(f"Saved as {saved}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
