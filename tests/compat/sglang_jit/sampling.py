"""From logits to tokens. SGLang's softmax asks for an NVIDIA card, so its modules are called."""

import torch
from checks import agrees
from sglang.kernels.ops.sampling import penalty_counts, softmax_jit

from . import check, integers, not_run, numbers

not_run("Needs TMA copies", "sampling/verify_penalties.cuh")


@check("sampling/penalty_counts.cuh")
def token_counts():
    tokens, accepted = torch.randint(-1, 9, (3, 100)), torch.rand(3, 100) < 0.7
    counts, lengths = integers([[0] * 8] * 2), integers([0, 0])
    requests, rows = integers([[2, 0], [1, 0]], torch.int64)
    penalty_counts.accumulate_penalty_counts(
        counts, lengths, requests, rows, tokens.cuda(), accepted.cuda()
    )
    expected = ((tokens[..., None] == torch.arange(8)) & accepted[..., None]).sum(1)[[0, 2]]
    agrees((counts.long(), lengths.long()), (expected, expected.sum(1)), 0)


@check("sampling/softmax.cuh")
def softmax():
    """A row to a block. Longer rows need clusters."""
    logits, out = numbers(2, 3, 2000, dtype=torch.float32)
    temperatures = torch.tensor([0.5, 1, 2], device="cuda")
    softmax_jit._jit_softmax_module(256, 2, 1, torch.float32).softmax(
        logits, out, temperatures, 1, 1
    )
    agrees(out.log(), (logits / temperatures[:, None]).log_softmax(-1), 1e-5)


@check("sampling/softmax_sample.cuh")
def softmax_that_samples():
    """The first row is greedy. The others draw among three likely tokens."""
    logits, likely = torch.randn(2000), torch.tensor([7, 900, 1999])
    logits[likely] = torch.tensor([0.6, 0.3, 0.1]).log() + 30
    rows = logits.repeat(201, 1).cuda()
    out, chances = torch.zeros_like(rows), torch.zeros(201, 1, device="cuda")
    tokens, state = chances.long(), torch.tensor([[1234], [0], [0]])
    softmax_jit._jit_softmax_sample_module(256, 2, 1, 1).softmax_sample(
        rows, out, None, integers([1] + [50] * 200), *state, chances, tokens
    )
    agrees(out.log(), rows.log_softmax(-1), 1e-5)
    agrees(chances, out.gather(1, tokens), 1e-6)
    drawn = (tokens[1:].cpu() == likely).sum(0)
    assert tokens[0] == 7 and drawn.sum() == 200
    expected = 200 * logits.softmax(0)[likely]
    assert ((drawn - expected) ** 2 / expected).sum() < 13.8, drawn  # Chi-squared, at 1 in 1000.
