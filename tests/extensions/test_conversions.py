"""PTX's cvt, ported and run on the simulated card, against what the PTX ISA says of it."""

import ctypes

import numpy as np

ROUNDINGS = {"rni": np.rint, "rzi": np.trunc, "rmi": np.floor, "rpi": np.ceil}
INTEGERS = {f"{sign}{bits}": bits for sign in "su" for bits in (8, 16, 32, 64)}
C_TYPES = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long long", "f": "float"}
DTYPES = {"h": np.uint16, "r": np.uint32, "l": np.uint64, "f": np.float32}

TEMPLATE = """
__global__ void kernel{n}({to} *out, const {source} *in, int count) {{
    for (int i = 0; i < count; i++) asm("{ptx} %0, %1;" : "={a}"(out[i]) : "{b}"(in[i]));
}}
extern "C" void convert{n}({to} *out, const {source} *in, int count) {{
    {to} *results; {source} *values;
    cudaMalloc(&results, count * sizeof *out);
    cudaMalloc(&values, count * sizeof *in);
    cudaMemcpy(values, in, count * sizeof *in, cudaMemcpyHostToDevice);
    kernel{n}<<<1, 1>>>(results, values, count);
    cudaMemcpy(out, results, count * sizeof *out, cudaMemcpyDeviceToHost);
    cudaFree(results), cudaFree(values);
}}
"""


def floats():
    """Every half and bfloat16, the ties between them, their neighbours, and random bits."""
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = np.append((halves[1:] + halves[:-1]) / 2, np.float32(65520)).view(np.uint32)
    coarse = np.arange(1 << 16, dtype=np.uint32) << 15
    chance = np.random.default_rng(0).integers(1 << 31, size=20_000, dtype=np.uint32)
    bits = np.concatenate([halves.view(np.uint32), ties, ties - 1, ties + 1, coarse, chance])
    values = np.concatenate([bits, bits | 1 << 31]).view(np.float32)
    return values[~np.isnan(values)]


def saturated(values, kind):
    bits = INTEGERS[kind]
    low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if kind[0] == "s" else (0, (1 << bits) - 1)
    return [int(min(max(value, low), high)) % (1 << max(bits, 32)) for value in values.tolist()]


def cases():
    """Each is an instruction, its two constraints, the inputs and the right outputs."""
    import torch

    values = floats()
    for name, dtype in (("f16", torch.float16), ("bf16", torch.bfloat16)):
        narrow = torch.from_numpy(values).to(dtype)
        bits = narrow.view(torch.uint16).numpy()
        yield f"cvt.rn.{name}.f32", "h", "f", values, bits
        yield f"cvt.f32.{name}", "f", "h", bits, narrow.float().numpy()
    some = np.concatenate([values[::97], np.float32([0.5, 1.5, -2.5, 127.5, -128.5, np.inf])])
    for mode, rounded in ROUNDINGS.items():
        yield f"cvt.{mode}.f32.f32", "f", "f", some, rounded(some)
        for kind, bits in INTEGERS.items():
            letter = "l" if bits == 64 else "r"
            yield f"cvt.{mode}.sat.{kind}.f32", letter, "f", some, saturated(rounded(some), kind)


def test_conversions_round_and_saturate_as_ptx_does(nvcc, files, tmp_path):
    every = list(cases())
    source = "".join(
        TEMPLATE.format(n=n, ptx=ptx, a=a, b=b, to=C_TYPES[a], source=C_TYPES[b])
        for n, (ptx, a, b, *_) in enumerate(every)
    )
    files({"k.cu": source})
    assert nvcc("-shared", "-fmusa-no-sim-checks", "k.cu", "-o", "k.so").stderr == ""
    library = ctypes.CDLL(tmp_path / "k.so")
    for n, (ptx, letter, _, given, expected) in enumerate(every):
        results = np.zeros(len(given), DTYPES[letter])
        library[f"convert{n}"](results.ctypes, given.ctypes, len(given))
        assert results.tobytes() == np.asarray(expected, DTYPES[letter]).tobytes(), ptx
