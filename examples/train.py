"""Trains a small character-level transformer on the text of Python's language reference."""

import argparse
from pydoc_data.topics import topics

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

device = "cuda" if torch.cuda.is_available() else "cpu"

CONTEXT, WIDTH, SYMBOLS = 32, 64, 128
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


class LanguageModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.symbols = nn.Embedding(SYMBOLS, WIDTH)
        self.positions = nn.Embedding(CONTEXT, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0.0, batch_first=True)
        self.layers = nn.TransformerEncoder(layer, 2)
        self.head = nn.Linear(WIDTH, SYMBOLS)

    def forward(self, text: Tensor) -> Tensor:
        length = text.size(1)
        x = self.symbols(text) + self.positions(torch.arange(length, device=text.device))
        mask = nn.Transformer.generate_square_subsequent_mask(length, device=text.device)
        return self.head(self.layers(x, mask=mask, is_causal=True))


def make_loader(batch_size: int, steps: int) -> DataLoader:
    words = " ".join(topics[name] for name in sorted(topics)).split()
    text = torch.tensor(list(" ".join(words).encode("ascii", "ignore")))
    windows = text.unfold(0, CONTEXT + 1, 1)
    chosen = windows[torch.randint(len(windows), (batch_size * steps,))]
    dataset = TensorDataset(chosen[:, :-1], chosen[:, 1:])
    return DataLoader(dataset, batch_size, num_workers=1, pin_memory=device == "cuda")


def train(model: nn.Module, loader: DataLoader, dtype: torch.dtype, log_every: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    scaler = torch.amp.GradScaler(device, enabled=dtype == torch.float16)
    for step, (inputs, targets) in enumerate(loader):
        inputs = inputs.to(device, non_blocking=True)
        targets = targets.to(device, non_blocking=True)
        with torch.autocast(device, dtype=dtype, enabled=dtype != torch.float32):
            loss = nn.functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        if step % log_every == 0 or step == len(loader) - 1:
            print(f"step {step:4d}  loss {loss.item():.6f}")


@torch.no_grad()
def complete(model: nn.Module, prompt: str, length: int = 60) -> str:
    model.eval()
    text = torch.tensor([list(prompt.encode())], device=device)
    for _ in range(length):
        chances = (model(text[:, -CONTEXT:])[:, -1] * 2).softmax(-1)
        text = torch.cat([text, torch.multinomial(chances, 1)], 1)
    return bytes(text[0].tolist()).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--precision", choices=DTYPES, default="bf16")
    parser.add_argument("--log-every", type=int, default=50)
    parser.add_argument("--checkpoint", default="checkpoint.pt")
    args = parser.parse_args()

    torch.manual_seed(0)
    model = LanguageModel().to(device)
    loader = make_loader(args.batch_size, args.steps)
    print(f"training on {next(model.parameters()).device}")

    if device == "cuda":
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
    train(model, loader, DTYPES[args.precision], args.log_every)
    if device == "cuda":
        end.record()
        torch.cuda.synchronize()
        step_ms = start.elapsed_time(end) / args.steps
        peak_mib = torch.cuda.max_memory_allocated() / 2**20
        print(f"{torch.cuda.get_device_name()}: {step_ms:.1f} ms a step, {peak_mib:.1f} MiB peak")

    torch.save(model.state_dict(), args.checkpoint)
    restored = LanguageModel().to(device)
    restored.load_state_dict(torch.load(args.checkpoint, map_location=device))
    print(f"from {args.checkpoint}: {complete(restored, 'The value of ')!r}")


if __name__ == "__main__":
    main()
