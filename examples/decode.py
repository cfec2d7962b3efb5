"""Decodes with a GPT-2 model under piecewise CUDA graphs, as vLLM and SGLang do.

Attention runs eagerly, since its length grows. What lies between two attentions is captured, once
for each of several token counts. This is plain CUDA code, and it needs `transformers`:

    torchada run --sim examples/decode.py --prompt "The capital of France is"
"""

import argparse
import sys
from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer, GPT2LMHeadModel


class Pieces:
    """The model for a fixed number of tokens: a graph before, between and after the attentions."""

    def __init__(self, model: Any, size: int, pool: Any) -> None:
        self.model = model
        self.tokens = torch.zeros(size, dtype=torch.int64, device="cuda")
        self.positions = torch.zeros_like(self.tokens)
        self.attended = torch.zeros(size, model.config.n_embd, device="cuda")
        self.graphs, self.outputs = [], []
        residual = None
        for index in range(model.config.n_layer + 1):
            self.piece(index, residual)  # libraries set themselves up at their first call
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool=pool):
                residual, output = self.piece(index, residual)
            self.graphs.append(graph)
            self.outputs.append(output)

    def piece(self, index: int, residual: Tensor | None) -> tuple[Tensor, Tensor]:
        """Gives the residual stream, and the next attention's input or else the logits."""
        body = self.model.transformer
        if residual is None:
            residual = body.wte(self.tokens) + body.wpe(self.positions)
        else:
            block = body.h[index - 1]
            residual = residual + block.attn.c_proj(self.attended)
            residual = residual + block.mlp(block.ln_2(residual))
        if index == len(body.h):
            return residual, self.model.lm_head(body.ln_f(residual))
        return residual, body.h[index].attn.c_attn(body.h[index].ln_1(residual))

    def run(self, tokens: list[int], start: int, cache: Tensor) -> Tensor:
        """Feeds the tokens that begin at position `start`, and gives the last one's logits."""
        count, end = len(tokens), start + len(tokens)
        self.tokens[:count] = torch.tensor(tokens)
        self.positions[:count] = torch.arange(start, end)
        visible = torch.arange(end, device="cuda") <= self.positions[:count, None]
        for graph, output, (keys, values) in zip(self.graphs, self.outputs, cache, strict=False):
            graph.replay()
            query, key, value = output[:count].view(count, 3, len(keys), -1).permute(1, 2, 0, 3)
            keys[:, start:end], values[:, start:end] = key, value
            heads = torch.nn.functional.scaled_dot_product_attention(
                query, keys[:, :end], values[:, :end], attn_mask=visible
            )
            self.attended[:count] = heads.transpose(0, 1).flatten(1)
        self.graphs[-1].replay()
        return self.outputs[-1][count - 1]


def decode(model: Any, prompt: list[int], count: int, sizes: list[int]) -> list[int]:
    config = model.config
    pool = torch.cuda.graph_pool_handle()
    # The largest comes first, so that the others can reuse its memory.
    by_size = {size: Pieces(model, size, pool) for size in sorted(sizes, reverse=True)}
    shape = config.n_layer, 2, config.n_head, len(prompt) + count, config.n_embd // config.n_head
    cache = torch.zeros(shape, device="cuda")
    tokens, fed = list(prompt), 0
    while len(tokens) < len(prompt) + count:
        chunk = tokens[fed : fed + max(sizes)]
        logits = by_size[min(size for size in sizes if size >= len(chunk))].run(chunk, fed, cache)
        fed += len(chunk)
        if fed == len(tokens):
            tokens.append(int(logits.argmax()))
    return tokens


def decode_eagerly(model: Any, prompt: list[int], count: int) -> list[int]:
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(model(torch.tensor([tokens], device="cuda")).logits[0, -1].argmax()))
    return tokens


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--prompt", default="Once upon a time, in a village by the sea,")
    parser.add_argument("--tokens", type=int, default=16, help="how many to add")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 8], help="counts to capture")
    options = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = GPT2LMHeadModel.from_pretrained(options.model).cuda().eval()
    prompt = tokenizer.encode(options.prompt)
    if not prompt or min(options.sizes) < 1:
        parser.error("the prompt must not be empty, and every size must be at least 1")
    tokens = decode(model, prompt, options.tokens, options.sizes)
    print(tokenizer.decode(tokens))
    if tokens != decode_eagerly(model, prompt, options.tokens):
        sys.exit("The graphs gave other tokens than eager mode.")
    print(f"{len(set(options.sizes)) * (model.config.n_layer + 1)} graphs gave the eager tokens.")


if __name__ == "__main__":
    main()
