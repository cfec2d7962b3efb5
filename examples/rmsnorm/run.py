"""Builds a CUDA extension, runs it, and checks it against torch. It knows nothing of MUSA.

torchada run --sim examples/rmsnorm/run.py
"""

from pathlib import Path

import torch
from torch.utils.cpp_extension import load

print("Building rmsnorm.cu, unless it is up to date", flush=True)
load(
    "rmsnorm",
    [str(Path(__file__).with_name("rmsnorm.cu"))],
    extra_cuda_cflags=["-O2", "--use_fast_math", "-gencode=arch=compute_80,code=sm_80"],
    is_python_module=False,
)

torch.manual_seed(0)
for dtype in (torch.float32, torch.float16, torch.bfloat16):
    x, weight = torch.randn(8, 16, 1000, dtype=dtype), torch.rand(1000, dtype=dtype)
    expected = torch.nn.functional.rms_norm(x.float(), [1000], weight.float(), 1e-6).to(dtype)
    result = torch.ops.example.rmsnorm(x.cuda(), weight.cuda(), 1e-6)
    torch.testing.assert_close(result.cpu(), expected)
    error = (result.cpu().float() - expected.float()).abs().max()
    print(f"{dtype} on {result.device}: agrees with torch (largest difference {error:.1e})")
