"""Modules that were written for CUDA, and can be scripted. Plain torch can import this file."""

import itertools
import sys
from typing import Any, Final

import torch
from torch import Tensor, nn


def kind_of(device: torch.device) -> str:
    return device.type


@torch.jit.script
class Box:
    def __init__(self, x: Tensor):
        self.x = x

    def on_card(self) -> bool:
        return self.x.is_cuda and self.x.device.type == "cuda"


@torch.jit.interface
class Step(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        pass


class Branch(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x * 2 if x.is_cuda else x * 3


def shown(value: Any) -> str:
    return str(value)


class Asks(nn.Module):
    """Every way of asking where a tensor is. None of them needs a card."""

    home: Final[torch.device]
    step: Step

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(2))
        self.home, self.step = torch.device("cuda"), Branch()

    def forward(self, x: Tensor) -> tuple[list[bool], list[str], list[Tensor]]:
        device, maybe = x.device, x.device if x.dim() else None
        answers = [
            x.is_cuda,
            x.is_cpu,
            self.weight.is_cuda,
            self.weight.device.type == "cuda",
            device.type == "cuda",
            device.type != "cuda",
            device.type in ["cuda", "mps"],
            "cuda" in str(device),
            "cuda" in str([device]),
            device == torch.device("cuda"),
            device == torch.device("cuda:0"),
            device == torch.device("cuda", 1),
            torch.device("cuda").type == "cuda",
            self.home.type == "cuda",
            Box(x).on_card(),
        ]
        texts = [
            device.type,
            str(device),
            str(maybe),
            f"on {device}, of {x.dim()}",
            "on %s" % device,  # noqa: UP031
            kind_of(torch.device("cuda:1")),
            shown(device),
            shown("amusatory"),
        ]
        total = x
        for _ in range(3):
            if total.is_cuda:
                total = total + 1
        return answers, texts, [total, self.step.forward(x), torch.jit.wait(self.fork(x))]

    def fork(self, x: Tensor) -> torch.jit.Future[Tensor]:
        return torch.jit.fork(halve_on_card, x)


def halve_on_card(x: Tensor) -> Tensor:
    return x / 2 if x.is_cuda else x


class Moves(nn.Module):
    def forward(self, x: Tensor) -> list[Tensor]:
        return [x.cuda(), x.cpu().cuda() + 1]


def product(x: Tensor) -> Tensor:
    with torch.autocast("cuda", enabled=False):
        return torch.mm(x.float(), x.float())


def older_spelling(x: Tensor) -> Tensor:
    with torch.cuda.amp.autocast(dtype=torch.bfloat16):
        return torch.mm(x, x)


def newer_spelling(x: Tensor) -> Tensor:
    with torch.amp.autocast("cuda", dtype=torch.bfloat16):
        return torch.mm(x, x)


# From Python 3.13 on, torch itself cannot script the older one.
in_bfloat16 = older_spelling if sys.version_info < (3, 13) else newer_spelling


class Casts(nn.Module):
    """Each product is the same call, so an optimiser that ignored the regions would merge them."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.linspace(0.1, 0.9, 16).reshape(4, 4))
        self.third, self.norm = nn.Linear(4, 4), nn.BatchNorm1d(4)
        self.first, self.second = nn.Linear(4, 4), nn.Linear(4, 4)
        for parameter, start in zip(self.parameters(), itertools.count(1)):
            parameter.data = torch.linspace(0.1, start, parameter.numel()).view_as(parameter)

    def forward(self, x: Tensor) -> list[Tensor]:
        results = [torch.mm(x, x), product(x), self.first(x)]
        with torch.autocast("cuda"):
            results += [torch.mm(x, x), product(x), torch.mm(x, x) + torch.mm(x, x)]
            results += [torch.einsum("ij,jk->ik", x, x), torch.mm(self.weight, self.weight)]
            results += [self.second(x), self.norm(self.third(x)), x.half().exp()]
            with torch.autocast("cuda", dtype=torch.bfloat16):
                results += [torch.mm(x, x)]
                with torch.autocast("cuda", enabled=False):
                    results += [torch.mm(x, x)]
                with torch.autocast("cuda"):
                    results += [torch.mm(x, x)]
            results += [torch.mm(x, x)]
        results += [in_bfloat16(x)]
        with torch.autocast("cpu"):
            results += [torch.mm(x, x), torch.mm(x.cpu(), x.cpu())]
        results += [torch.mm(x, x), torch.mm(x.cpu(), x.cpu())]
        return results


class CastsOnHost(nn.Module):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        outside = torch.mm(x, x)
        with torch.autocast("cpu", enabled=False):
            return outside, torch.mm(x, x)


def autocast_is_on() -> bool:
    return torch.is_autocast_enabled()


class AsksAboutAutocast(nn.Module):
    def state(self, x: Tensor) -> tuple[bool, bool, Tensor]:
        chosen = x.to(torch.get_autocast_dtype("cuda"))
        return torch.is_autocast_enabled(), torch.is_autocast_cpu_enabled(), chosen

    def forward(self, x: Tensor) -> list[tuple[bool, bool, Tensor]]:
        states = [self.state(x)]
        with torch.autocast("cuda", dtype=torch.bfloat16, enabled=x.numel() > 1):
            states.append(self.state(x))
            with torch.autocast("cuda", enabled=False):
                states.append(self.state(x))
        with torch.autocast("cpu"):
            states.append(self.state(x))
        states.append(self.state(x))
        return states


class Decorated(nn.Module):
    @torch.autocast("cuda", enabled=False)
    def exact(self, x: Tensor) -> Tensor:
        return torch.mm(x, x)

    @torch.autocast("cuda", dtype=torch.bfloat16)
    def forward(self, x: Tensor) -> list[Tensor]:
        return [torch.mm(x, x), self.exact(x)]


class Frozen(nn.Module):
    """Its casts are written out, as torch's own autocast pass writes them."""

    def forward(self, x: Tensor) -> list[Tensor]:
        low = x._autocast_to_reduced_precision(True, False, torch.float16, torch.bfloat16)
        return [low, low._autocast_to_full_precision(True, False)]


class Restored(nn.Module):
    """It asks while it is being loaded."""

    def __init__(self):
        super().__init__()
        self.place = ""

    @torch.jit.export
    def __getstate__(self) -> tuple[Tensor, bool]:
        return torch.ones(1), self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[Tensor, bool]) -> None:
        self.place, self.training = f"{state[0].device.type}, {state[0].is_cuda}", state[1]

    def forward(self) -> str:
        return self.place


def described(result):
    """A result in plain values, with each tensor's place and dtype."""
    if isinstance(result, Tensor):
        return [result.is_cpu, result.get_device(), str(result.dtype), result.tolist()]
    return list(map(described, result)) if isinstance(result, list | tuple) else result
