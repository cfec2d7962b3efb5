"""A small Llama with seeded weights, on the card and on the CPU."""

import ctypes

import gguf
import llama_cpp
import numpy as np
import torch
from checks import agrees, on_card

WIDTH, INNER, HEADS, LAYERS, WORDS = 256, 512, 4, 2, 288
PROMPT, NEW_TOKENS = list(range(3, 283, 7)), 8


def save(path):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(256)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(INNER)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    words = ["<unk>", "<s>", "</s>", *(f"<0x{n:02X}>" for n in range(256))]
    writer.add_token_list(words + [f"w{n}" for n in range(len(words), WORDS)])
    chance = np.random.default_rng(0)
    shapes = {"token_embd": (WORDS, WIDTH), "output": (WORDS, WIDTH), "output_norm": (WIDTH,)}
    layer = {f"attn_{name}": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
    layer |= {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,), "ffn_down": (WIDTH, INNER)}
    layer |= {"ffn_up": (INNER, WIDTH), "ffn_gate": (INNER, WIDTH)}
    shapes |= {f"blk.{n}.{name}": shape for n in range(LAYERS) for name, shape in layer.items()}
    for name, shape in shapes.items():
        matrix = chance.normal(0, shape[-1] ** -0.5, shape).astype(np.float16)
        writer.add_tensor(f"{name}.weight", matrix if shape[1:] else np.ones(shape, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantise(source, path, kind):
    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = kind
    assert not llama_cpp.llama_model_quantize(
        source.encode(), path.encode(), ctypes.byref(settings)
    )


def generate(path, layers):
    """The scores after each token of the prompt, and the tokens that follow it.

    A batch of more than 16 would take halves to cuBLAS, and not to ggml's own kernel."""
    model = llama_cpp.Llama(
        path,
        n_gpu_layers=layers,
        n_ctx=256,
        n_ubatch=16,
        logits_all=True,
        op_offload=bool(layers),
        offload_kqv=bool(layers),
        verbose=False,
    )
    model.eval(PROMPT)
    tokens = []
    for _ in range(NEW_TOKENS):
        tokens.append(int(model.scores[model.n_tokens - 1].argmax()))
        model.eval(tokens[-1:])
    return torch.tensor(model.scores[: len(PROMPT)]), tokens


def with_kernels(*arguments):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        result = generate(*arguments)
    return *result, {event.name for event in profile.events()}


on_card(torch.zeros(1, device="cuda"))
save("f16.gguf")
quantise("f16.gguf", "q8.gguf", llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0)
quantise("f16.gguf", "q4.gguf", llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M)
# From capability 7.5, each of these two kernels is made of mma and ldmatrix. ggml rounds the inputs
# of a quantised product in one way for the CPU, and in another for CUDA. With Q4_K that alone moves
# a score by up to 0.33, which is more than lies between this model's best tokens.
for path, kernel, tolerance, same_tokens in (
    ("f16.gguf", "mul_mat_f", 0.02, True),
    ("q8.gguf", "mul_mat_q", 0.1, True),
    ("q4.gguf", "mul_mat_q", 0.35, False),
):
    scores, tokens, kernels = with_kernels(path, -1)
    expected_scores, expected_tokens, others = with_kernels(path, 0)
    print(path, tokens, f"scores differ by {(scores - expected_scores).abs().max():.3f}")
    assert kernel in kernels - others, kernels
    agrees(scores, expected_scores, tolerance)
    if same_tokens:
        agrees(tokens, expected_tokens, 0)
