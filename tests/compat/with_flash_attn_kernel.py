"""FlashAttention 2's own forward kernel, with its CUTLASS. A whole build has a thousand variants of
it, so this binds one of its sources, with the features that its macros can leave out left out."""

from pathlib import Path

import torch
from checks import agrees, on_card
from torch.utils.cpp_extension import load

BINDING = """
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContext.h>
#include <torch/library.h>
#include <cmath>
#include "flash.h"

namespace cutlass { struct half_t; }

// Each tensor is contiguous, and is (batch, tokens, heads, 32).
void attend(at::Tensor q, at::Tensor k, at::Tensor v, at::Tensor out, at::Tensor sums) {
    flash::Flash_fwd_params p = {};
    p.q_ptr = q.data_ptr(), p.k_ptr = k.data_ptr(), p.v_ptr = v.data_ptr();
    p.o_ptr = out.data_ptr(), p.softmax_lse_ptr = sums.data_ptr();
    p.q_batch_stride = p.o_batch_stride = q.stride(0);
    p.k_batch_stride = p.v_batch_stride = k.stride(0);
    p.q_row_stride = p.o_row_stride = q.stride(1);
    p.k_row_stride = p.v_row_stride = k.stride(1);
    p.q_head_stride = p.o_head_stride = p.k_head_stride = p.v_head_stride = p.d = p.d_rounded = 32;
    p.b = q.size(0), p.seqlen_q = q.size(1), p.seqlen_k = k.size(1);
    p.h = q.size(2), p.h_k = k.size(2), p.h_h_k_ratio = p.h / p.h_k;
    p.scale_softmax = 1 / std::sqrt(32.0), p.scale_softmax_log2 = p.scale_softmax * M_LOG2E;
    p.p_dropout = p.rp_dropout = 1;
    p.window_size_left = -1, p.window_size_right = 0, p.is_causal = true;
    flash::run_mha_fwd_<cutlass::half_t, 32, true>(p, at::cuda::getCurrentCUDAStream());
}
TORCH_LIBRARY(flash_kernel, m) { m.def("attend", attend); }
"""

home = Path("flash-attn/csrc").resolve()
Path("binding.cpp").write_text(BINDING)
left_out = ("DROPOUT", "ALIBI", "SOFTCAP", "UNEVEN_K", "LOCAL")
# These are the options in its setup.py.
options = """-O3 -U__CUDA_NO_HALF_OPERATORS__ -U__CUDA_NO_HALF_CONVERSIONS__
    -U__CUDA_NO_HALF2_OPERATORS__ -U__CUDA_NO_BFLOAT16_CONVERSIONS__ --expt-relaxed-constexpr
    --expt-extended-lambda --use_fast_math -gencode arch=compute_80,code=sm_80"""
load(
    "flash_kernel",
    ["binding.cpp", str(home / "flash_attn/src/flash_fwd_hdim32_fp16_causal_sm80.cu")],
    extra_include_paths=[str(home / "flash_attn/src"), str(home / "cutlass/include")],
    extra_cuda_cflags=[
        *options.split(),
        *(f"-DFLASHATTENTION_DISABLE_{each}" for each in left_out),
    ],
    is_python_module=False,
)

torch.manual_seed(0)
# Whole tiles of 128 tokens, and ragged ones, have a kernel each.
for tokens in (256, 150):
    q, k, v = (torch.randn(1, tokens, heads, 32).half() for heads in (2, 1, 1))
    out, sums = torch.zeros_like(q).cuda(), torch.zeros(1, 2, tokens).cuda()
    torch.ops.flash_kernel.attend(q.cuda(), k.cuda(), v.cuda(), out, sums)
    on_card(out)
    by_head = (each.float().transpose(1, 2) for each in (q, k, v))
    expected = torch.nn.functional.scaled_dot_product_attention(
        *by_head, is_causal=True, enable_gqa=True
    )
    agrees(out.float(), expected.transpose(1, 2), 2e-3)
