"""A training step on the simulated card, with the strict checks and without, against the CPU."""

import os
import subprocess
import sys
import time
from pathlib import Path

from measure import compare, machine

ROUNDS = 41
# Each contender's device and variables, and the most that it may cost.
CONTENDERS = {
    "the CPU": ("cpu", {}, None),
    "the simulated card": ("cuda", {"TORCHADA_SIM": "1"}, 1.2),
    "with the strict checks": ("cuda", {"TORCHADA_SIM": "1", "TORCHADA_SIM_STRICT": "1"}, 3),
}
# Layers, batch, tokens and width. The second is so small that the cost of a call shows.
SIZES = ((4, 8, 128, 256), (2, 8, 32, 64))
SYMBOLS = 1024


def serve(device: str, layers: int, batch: int, tokens: int, width: int) -> None:
    """Takes a step for each line of input, and prints its time and its loss."""
    import torchada  # noqa: F401  # isort: skip
    import torch
    from torch import nn

    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0.0, batch_first=True)
    parts = nn.Embedding(SYMBOLS, width), nn.TransformerEncoder(layer, layers)
    model = nn.Sequential(*parts, nn.Linear(width, SYMBOLS)).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    text = torch.randint(SYMBOLS, (batch, tokens)).to(device)
    for _ in sys.stdin:
        start = time.perf_counter()
        loss = nn.functional.cross_entropy(model(text).flatten(0, 1), text.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        value = loss.item()
        print(time.perf_counter() - start, value, flush=True)


def step(worker: "subprocess.Popen[str]") -> tuple[float, float]:
    assert worker.stdin and worker.stdout
    print(file=worker.stdin, flush=True)
    seconds, loss = map(float, worker.stdout.readline().split())
    return seconds, loss


def race(size: tuple[int, ...]) -> None:
    layers, batch, tokens, width = size
    workers = [
        subprocess.Popen(
            [sys.executable, Path(__file__), device, *map(str, size)],
            env=os.environ | variables | {"OMP_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for device, variables, _ in CONTENDERS.values()
    ]
    rounds = [[step(worker) for worker in workers] for _ in range(ROUNDS)]
    for worker in workers:
        worker.communicate()
    losses = [loss for _, loss in rounds[-1]]
    if max(losses) - min(losses) > 1e-3 * max(losses):
        sys.exit(f"the losses disagree: {losses}")
    print(f"A step of a transformer of {layers} layers, {batch} x {tokens} x {width} ({machine()})")
    times = [[seconds for seconds, _ in turns] for turns in zip(*rounds, strict=True)]
    for (label, (*_, limit)), own in zip(CONTENDERS.items(), times, strict=True):
        seconds, _, ratio = compare(own, times[0])
        missed = "  MISSES THE TARGET" if limit and ratio > limit else ""
        print(f"{label:<26}{seconds * 1000:>7.0f} ms{ratio:>7.2f}{missed}")


if __name__ == "__main__":
    if sys.argv[1:]:
        serve(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        for each in SIZES:
            race(each)
