"""Conformance checks: CUDA code that must work on whatever MUSA device is there.

Each is a function that raises if it fails, and its docstring says what it shows.
"""

import copy
import ctypes
import io
import pickle
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from .utils._driver import device_command, run_all

CHECKS: list[Callable[[], None]] = []


def _check(function: Callable[[], None]) -> Callable[[], None]:
    CHECKS.append(function)
    return function


def _expect(actual: Any, expected: Any) -> None:
    if actual != expected:
        raise AssertionError(f"expected {expected!r}, got {actual!r}")


def _expect_on_card(*tensors: Tensor) -> None:
    _expect([tensor.device.type for tensor in tensors], ["musa"] * len(tensors))


def as_saved_on_nvidia(value: Any) -> io.BytesIO:
    """A checkpoint of CPU tensors, with the location that NVIDIA's first card would give them."""
    saved, relabelled = io.BytesIO(), io.BytesIO()
    torch.save(value, saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(relabelled, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith("data.pkl"):
                data = data.replace(b"X\x03\x00\x00\x00cpu", b"X\x06\x00\x00\x00cuda:0")
            target.writestr(name, data)
    relabelled.seek(0)
    return relabelled


@_check
def devices() -> None:
    """Device strings mean MUSA, and give real torch.device objects."""
    device = torch.device("cuda", 0)
    _expect((type(device), str(pickle.loads(pickle.dumps(device)))), (torch.device, "musa:0"))
    on_cpu = torch.ones(2)
    _expect_on_card(torch.zeros(2, device="cuda"), on_cpu.to("cuda:0"), on_cpu.cuda(), on_cpu.to(0))
    _expect((on_cpu.is_cuda, on_cpu.cuda().is_cuda), (False, True))


@_check
def training() -> None:
    """A model's loss and gradients match the CPU's."""
    model = nn.Sequential(nn.Conv1d(2, 4, 3), nn.GELU(), nn.Flatten(), nn.Linear(24, 1))
    on_card, x = copy.deepcopy(model).cuda(), torch.randn(5, 2, 8)
    model(x).square().mean().backward()
    on_card(x.cuda()).square().mean().backward()
    for ours, theirs in zip(on_card.parameters(), model.parameters(), strict=True):
        _expect_on_card(ours.grad)
        assert_close(ours.grad.cpu(), theirs.grad, rtol=2e-2, atol=2e-3)  # a card may use TF32


@_check
def lazy_modules() -> None:
    """Modules that learn their shapes late can be moved first."""
    _expect_on_card(nn.LazyLinear(2).to("cuda")(torch.ones(1, 3, device="cuda")))


@_check
def mixed_precision() -> None:
    """autocast casts, and GradScaler skips a step that overflowed."""
    weight = torch.ones(2, 2, device="cuda", requires_grad=True)
    with torch.autocast("cuda"):
        product = weight @ weight
    _expect(product.dtype, torch.float16)
    optimizer, scaler = torch.optim.SGD([weight], lr=1), torch.amp.GradScaler("cuda", 2.0**20)
    scaler.scale(product.float().sum()).backward()
    scaler.step(optimizer)
    scaler.update()
    _expect((weight.sum().item(), scaler.get_scale()), (4, 2.0**19))


@_check
def streams_and_events() -> None:
    """Work on a side stream can be waited for and timed."""
    side = torch.cuda.Stream()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    with torch.cuda.stream(side):
        _expect(torch.cuda.current_stream().cuda_stream, side.cuda_stream)
        start.record()
        total = torch.ones(1 << 16, device="cuda").sum()
        end.record()
    torch.cuda.current_stream().wait_stream(side)
    end.synchronize()
    _expect((total.item(), start.elapsed_time(end) > 0), (1 << 16, True))


@_check
def memory() -> None:
    """The statistics follow allocations, and pinned memory is pinned."""
    torch.cuda.init()
    before = torch.cuda.memory_allocated()
    block = torch.empty(1 << 20, dtype=torch.uint8, device="cuda")
    _expect(torch.cuda.memory_allocated() - before, block.nbytes)
    free, total = torch.cuda.mem_get_info()
    _expect((0 < free < total, torch.ones(1).pin_memory().is_pinned()), (True, True))


@_check
def random_numbers() -> None:
    """A seed, or a saved state, repeats the draws."""
    torch.cuda.manual_seed(7)
    state, first = torch.cuda.get_rng_state(), torch.rand(4, device="cuda")
    _expect(torch.equal(first, torch.rand(4, device="cuda")), False)
    torch.cuda.set_rng_state(state)
    assert_close(torch.rand(4, device="cuda"), first)
    generator = torch.Generator("cuda").manual_seed(7)
    assert_close(torch.rand(4, device="cuda", generator=generator), first)


@_check
def activation_checkpointing() -> None:
    """Recomputed dropout uses the masks of the forward pass."""
    x = torch.ones(256, device="cuda", requires_grad=True)
    y = checkpoint(nn.functional.dropout, x, use_reentrant=True)
    y.sum().backward()
    assert_close(x.grad, y.detach())


@_check
def checkpoints() -> None:
    """A file that was saved on NVIDIA loads on the card."""
    loaded = torch.load(as_saved_on_nvidia(torch.arange(3)))
    _expect((str(loaded.device), loaded.tolist()), ("musa:0", [0, 1, 2]))


def _branch(x: Tensor) -> Tensor:
    return x + torch.ones(1, device="cuda") if x.is_cuda else x - 1


@_check
def compiled_code() -> None:
    """torch.compile takes the branch that eager code takes."""
    compiled = torch.compile(_branch, backend="aot_eager", fullgraph=True)
    _expect(compiled(torch.ones(1, device="cuda")).item(), 2)


@_check
def custom_operators() -> None:
    """A kernel that is registered for CUDA is the one that runs."""
    library = torch.library.Library("torchada_selftest", "FRAGMENT")
    try:
        library.define("double(Tensor x) -> Tensor")
        library.impl("double", lambda x: x * 2, "CUDA")
        _expect(torch.ops.torchada_selftest.double(torch.ones(1, device="cuda")).item(), 2)
    finally:
        library._destroy()


@_check
def runtime_library() -> None:
    """ctypes and cudart() reach the runtime by CUDA's names."""
    count = ctypes.c_int()
    _expect(ctypes.CDLL("libcudart.so").cudaGetDeviceCount(ctypes.byref(count)), 0)
    _expect(count.value, torch.cuda.device_count())
    _expect(torch.cuda.cudart().cudaMemGetInfo(0)[1], torch.cuda.mem_get_info(0)[1])


@_check
def collectives() -> None:
    """An "nccl" process group reduces tensors on the card."""
    dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
    try:
        value = torch.ones(1, device="cuda")
        dist.all_reduce(value)
        _expect((dist.get_backend(), value.item()), ("mccl", 1))
    finally:
        dist.destroy_process_group()


@_check
def half_products() -> None:
    """Products of half matrices are right, with a float32 result too where torch has that."""
    exact = torch.randint(-4, 5, (2, 64, 64)).float()
    a, b = exact.half().cuda()
    options = {"out_dtype": torch.float32} if hasattr(torch.ops.aten.mm, "dtype") else {}
    assert_close(torch.mm(a, b, **options).float().cpu(), exact[0] @ exact[1], rtol=0, atol=0)


_KERNEL = """
#include <cuda_runtime.h>
__global__ void sum_lanes(int *total) {
    int value = threadIdx.x;
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(0xffffffff, value, step, 32);
    if (threadIdx.x == 0) *total = value;
}
extern "C" int launch(int *total) {
    sum_lanes<<<1, 32>>>(total);
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? cudaDeviceSynchronize() : error;
}
"""


_SEPARATE = {
    "next.cu": "__device__ int next(int value) { return value + 1; }",
    "kernel.cu": "__device__ int next(int value);" + _KERNEL.replace("= value;", "= next(value);"),
}


def _write_all(folder: str, files: dict[str, str]) -> list[str]:
    for name, text in files.items():
        Path(folder, name).write_text(text)
    return [str(Path(folder, name)) for name in files]


def _launch(files: dict[str, str], *options: str) -> int:
    total = torch.zeros(1, dtype=torch.int32, device="cuda")
    torch.cuda.synchronize()
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        sources = _write_all(folder, files)
        command = device_command(*options, "-shared", *sources, "-lcudart", "-o", str(library))
        run_all([command], jobs=1, verbose=False, failure="The kernel did not build")
        error = ctypes.CDLL(str(library)).launch(ctypes.c_void_p(total.data_ptr()))
    _expect(error, 0)
    return int(total.item())


@_check
def cuda_kernel() -> None:
    """A CUDA kernel is ported, built with mcc, and run."""
    _expect(_launch({"kernel.cu": _KERNEL}, "-O0"), sum(range(32)))


@_check
def device_linking() -> None:
    """A kernel calls a function of another source."""
    _expect(_launch(_SEPARATE, "-rdc=true"), sum(range(32)) + 1)


_EXTENSION = {
    "op.cpp": """
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>
void fill(int *out, int value, cudaStream_t stream);
void fill_with_processors(at::Tensor out) {
    const c10::cuda::CUDAGuard guard(out.device());
    fill(out.data_ptr<int>(), at::cuda::getCurrentDeviceProperties()->multiProcessorCount,
         at::cuda::getCurrentCUDAStream());
}
TORCH_LIBRARY(torchada_selftest_extension, m) { m.def("fill(Tensor(a!) out) -> ()"); }
TORCH_LIBRARY_IMPL(torchada_selftest_extension, CUDA, m) { m.impl("fill", fill_with_processors); }
""",
    "fill.cu": """
__global__ void store(int *out, int value) { *out = value; }
void fill(int *out, int value, cudaStream_t stream) { store<<<1, 1, 0, stream>>>(out, value); }
""",
}


@_check
def extension() -> None:
    """An extension builds against torch_musa's headers, links with --no-undefined, and runs."""
    from torch.utils.cpp_extension import load

    out = torch.zeros(1, dtype=torch.int32, device="cuda")
    with tempfile.TemporaryDirectory() as folder:
        sources = _write_all(folder, _EXTENSION)
        if not hasattr(torch.ops.torchada_selftest_extension, "fill"):
            options = {"extra_ldflags": ["-Wl,--no-undefined"], "is_python_module": False}
            load("selftest", sources, build_directory=folder, **options)
    torch.ops.torchada_selftest_extension.fill(out)
    _expect(out.item(), torch.cuda.get_device_properties(out.device).multi_processor_count)


@_check
def graphs() -> None:
    """A graph replays on new input."""
    x, graph = torch.ones(4, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(cuda_graph=graph):
        y = x * 2
    x.fill_(3)
    graph.replay()
    _expect(y.tolist(), [6] * 4)


# It comes last, since a driver that reaches its limit may stay broken.
@_check
def graph_rotation() -> None:
    """More graphs than the driver has executables for all replay."""
    totals = torch.zeros(2200, device="cuda")
    captured = [torch.cuda.CUDAGraph() for _ in totals]
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for graph, total in zip(captured, totals, strict=True):
            graph.capture_begin()
            total.add_(1)
            graph.capture_end()
    for graph in captured * 2:
        graph.replay()
    _expect(set(totals.tolist()), {2})
