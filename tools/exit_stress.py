"""Runs a script that ends right after backward() many times, and counts its clean exits.

The autograd thread can still be dropping Python objects while the interpreter shuts down, which
aborts the process. One core and a long switch interval make that race all but certain.
"""

import argparse
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, sys, torch
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
sys.setswitchinterval(10)
model = torch.nn.Linear(4, 4).cuda()
model(torch.ones(2, 4, device="cuda")).sum().backward()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    launcher = Path(sys.executable).with_name("torchada")
    command = [str(launcher), "run", "--sim", sys.executable, "-c", SCRIPT]
    clean = sum(subprocess.run(command, check=False).returncode == 0 for _ in range(runs))
    print(f"{clean} of {runs} runs exited with status 0")
    sys.exit(0 if clean == runs else 1)


if __name__ == "__main__":
    main()
