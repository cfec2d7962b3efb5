"""Weights of 4 bits, in the formats of GPTQ, AWQ, Marlin and GGUF."""

from pathlib import Path

import torch
from checks import agrees
from sglang.kernels.jit.utils import load_jit
from sglang.kernels.ops.moe.gguf_moe_vec import gguf_moe_a8_vec
from sglang.kernels.ops.quantization.awq_dequantize import awq_dequantize
from sglang.kernels.ops.quantization.awq_marlin_repack import awq_marlin_repack
from sglang.kernels.ops.quantization.gptq_marlin_repack import gptq_marlin_repack

from . import check, integers, not_run, numbers
from .narrow import blank

not_run(
    "Has hundreds of variants of Marlin's kernel, which were not built",
    "gemm/marlin/gptq_marlin.cuh",
    "gemm/marlin_moe/moe_wna16_marlin.cuh",
)


def words(codes):
    """The last dimension has eight codes, of which the first gets the lowest bits."""
    return (codes << torch.arange(0, 32, 4)).sum(-1).int().contiguous().cuda()


def for_awq(codes):
    return words(codes.unflatten(1, (-1, 4, 2)).transpose(2, 3).flatten(2))


def for_marlin(codes):
    """Tiles of 16 rows by 64 columns, in the order in which a warp's lanes use them."""
    rows, columns = codes.shape
    # A row is (tile, eight, two, one), and a column (tile, sixteen, eight, one).
    tiles = codes.view(rows // 16, 2, 4, 2, columns // 64, 4, 2, 8).permute(0, 4, 7, 2, 5, 3, 6, 1)
    return words(tiles.reshape(rows // 16, -1, 8))


@check("gemm/marlin/gptq_marlin_repack.cuh", "gemm/marlin/awq_marlin_repack.cuh")
def repacking():
    codes = torch.randint(16, (64, 128))
    for_gptq = words(codes.view(8, 8, 128).transpose(1, 2))
    agrees(gptq_marlin_repack(for_gptq, integers([]), 64, 128, 4), for_marlin(codes), 0)
    agrees(awq_marlin_repack(for_awq(codes), 64, 128, 4), for_marlin(codes), 0)


@check("gemm/awq_dequantize.cuh")
def awq():
    codes, zeros = torch.randint(16, (64, 128)), torch.randint(16, (2, 128))
    scales = numbers(2, 128, dtype=torch.half)
    expected = (codes.view(2, 32, 128) - zeros[:, None]) * scales.cpu()[:, None]
    agrees(awq_dequantize(for_awq(codes), scales, for_awq(zeros)), expected.view(64, 128), 0)


@check("gemm/marlin/marlin_template.h")
def marlin():
    """With two blocks, each has a column of tiles. With more, they share one and wait in turn."""
    files = ["gemm/marlin/marlin_template.h", str(Path(__file__).with_name("one_marlin.cuh"))]
    module = load_jit("one_marlin", cuda_files=files, cuda_wrappers=[("run", "one_marlin")])
    x, out = numbers(13, 512, dtype=torch.half), blank(13, 256, dtype=torch.half)
    codes, scales = torch.randint(16, (512, 256)), (torch.rand(4, 256) / 100).half()
    by_lane = scales.view(4, 4, 8, 8).transpose(2, 3).reshape(4, 256)
    expected = x.cpu().float() @ ((codes - 8) * scales.repeat_interleave(128, 0)).float()
    for blocks in (2, 5, torch.cuda.get_device_properties(0).multi_processor_count):
        module.run(x, for_marlin(codes), by_lane.cuda(), out.fill_(9), integers([0] * blocks))
        agrees(out.float(), expected, 2e-3)


@check("moe/gguf_moe_vec.cuh")
def gguf():
    """A block of Q4_0 is a scale and 32 codes. Each 32 inputs reach 127, so they fit 8 bits."""
    codes, scales = torch.randint(16, (3, 8, 4, 2, 16)), torch.rand(3, 8, 4, 1).half() / 64
    pairs = (codes[..., 0, :] + 16 * codes[..., 1, :]).byte()
    blocks = torch.cat([scales.view(torch.uint8), pairs], -1).flatten(2)
    x, ids = torch.randint(-4, 5, (2, 128)).float(), torch.tensor([[2, 0], [1, 2]])
    x[:, ::32] = 127
    out = gguf_moe_a8_vec(x.cuda(), blocks.cuda(), ids.int().cuda(), 2, 2, 8, 2)
    weight = ((codes.flatten(3) - 8) * scales.float()).flatten(2)
    agrees(out, torch.einsum("tk,terk->ter", x, weight[ids]).flatten(0, 1))
