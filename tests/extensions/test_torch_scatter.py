"""torch-scatter's CUDA kernels against its CPU code. tools/torch-scatter.sh builds it first."""

import os
import re
import sys
from pathlib import Path

import pytest

from support import adapter_restarted, load_simulator

if "TORCH_SCATTER_BUILD" not in os.environ:
    pytest.skip("torch-scatter is not built: run `make torch-scatter`", allow_module_level=True)
BUILD = Path(os.environ["TORCH_SCATTER_BUILD"])
sys.path.insert(0, str(BUILD / "site"))
load_simulator()

import torch  # noqa: E402
import torch_scatter  # noqa: E402

from torch_musa._sim import launches  # noqa: E402

FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
DTYPES = [*FLOATS, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
REDUCTIONS = ["sum", "mean", "min", "max"]
# One column takes the kernels that shuffle, and more take the broadcasting ones. The lengths of the
# groups choose among segment_coo's four tile sizes.
SHAPES = [(300, 1, 40), (300, 35, 60), (60, 3, 5), (120, 3, 5), (170, 3, 4)]


def make(dtype, shape):
    """Small whole numbers, whose sums every dtype holds exactly; the last group stays empty."""
    rows, columns, groups = shape
    generator = torch.Generator().manual_seed(rows + columns)
    index = torch.randint(groups - 1, (rows,), generator=generator).sort().values
    source = torch.randint(1, 4, (rows, columns), generator=generator).squeeze(1).to(dtype)
    return source, index, torch.searchsorted(index, torch.arange(groups + 1))


def compare(operator, source, *indices, kernels=True):
    """Checks the card's results and gradient against the CPU's."""
    results = {}
    for device in ("cpu", "cuda"):
        leaf = source.to(device, copy=True).requires_grad_(source.is_floating_point())
        before = launches.count()
        outputs = operator(leaf, *(index.to(device) for index in indices))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        assert (launches.count() > before) == (kernels and device == "cuda")
        assert outputs[0].device == leaf.device
        if leaf.requires_grad:
            weights = torch.arange(outputs[0].numel()).view(outputs[0].shape) % 3 + 1
            outputs[0].backward(weights.to(outputs[0]))
        gradient = None if leaf.grad is None else leaf.grad.cpu()
        results[device] = [output.detach().cpu() for output in outputs], gradient
    (outputs, gradient), (expected, expected_gradient) = results["cuda"], results["cpu"]
    torch.testing.assert_close(outputs, expected)
    torch.testing.assert_close(gradient, expected_gradient)


def expect_torch_scatters_own_fault(request, reduction, dtype):
    if dtype == torch.int16 and reduction in ("sum", "mean", "mul"):
        reason = "torch-scatter's 16-bit atomics skip every second element"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


def without_ties(source, index, reduction):
    """Which of several equal extremes is reported is left open, so each group gets just one."""
    if reduction in ("min", "max"):
        source = source + 1
        for group in index.unique().tolist():
            rows = (index == group).nonzero()
            source[rows[group % len(rows)]] = 1 if reduction == "min" else 5 + group % 7
    return source


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", SHAPES[:2], ids=str)
@pytest.mark.parametrize("reduction", [*REDUCTIONS, "mul"])
def test_scatter(reduction, shape, dtype, request):
    expect_torch_scatters_own_fault(request, reduction, dtype)
    source, index, _ = make(dtype, shape)
    source = without_ties(source, index, reduction)
    if reduction == "mul":
        source = 1 + (source == 3).to(dtype) * (torch.arange(len(index)) % 3 == 0).view(
            -1, *[1] * (source.dim() - 1)
        )
    order = torch.randperm(len(index), generator=torch.Generator().manual_seed(0))
    function = getattr(torch_scatter, f"scatter_{reduction}")
    if reduction in ("sum", "mean"):
        # Its Python functions use torch for these two; its operators have the kernels.
        function = getattr(torch.ops.torch_scatter, f"scatter_{reduction}")
    compare(lambda x, i: function(x, i, 0, None, shape[2]), source[order], index[order])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_segment_coo(reduction, shape, dtype, request):
    expect_torch_scatters_own_fault(request, reduction, dtype)
    source, index, _ = make(dtype, shape)
    function = getattr(torch_scatter, f"segment_{reduction}_coo")
    compare(
        lambda x, i: function(x, i, None, shape[2]), without_ties(source, index, reduction), index
    )


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [*SHAPES[:2], (300, 1, 6)], ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_segment_csr(reduction, shape, dtype):
    source, index, pointers = make(dtype, shape)
    source = source.clamp(max=1) if shape[2] == 6 else source
    function = getattr(torch_scatter, f"segment_{reduction}_csr")
    compare(function, without_ties(source, index, reduction), pointers)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", SHAPES[:2], ids=str)
@pytest.mark.parametrize("layout", ["coo", "csr"])
def test_gather(layout, shape, dtype):
    source, index, pointers = make(dtype, shape)
    function = getattr(torch_scatter, f"gather_{layout}")
    compare(function, source[: shape[2]], index if layout == "coo" else pointers)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", ["softmax", "log_softmax", "logsumexp", "std"])
def test_composite(name, dtype):
    source, index, _ = make(dtype, (300, 35, 10))
    function = getattr(torch_scatter, f"scatter_{name}")
    source = without_ties(source, index, "max")
    # scatter_std is made of torch's operators alone, and its float64 clamp needs the launcher.
    with adapter_restarted(TORCHADA_RUN="1"):
        compare(lambda x, i: function(x, i, dim=0), source, index, kernels=name != "std")


@pytest.mark.parametrize("name, start", [("scatter_sum", 0), ("scatter_mul", 1)])
def test_the_fault_in_int16_is_the_one_that_its_source_has(name, start):
    """In atomics.cuh, `Y + X` with `odd ? high : low` for Y leaves the high half as it was."""
    source, index = torch.arange(2, 18, dtype=torch.int16), torch.arange(16) % 8
    function = getattr(torch.ops.torch_scatter, name)
    expected = function(source, index, 0, None, 8)
    expected[1::2] = start
    assert torch.equal(function(source.cuda(), index.cuda(), 0, None, 8).cpu(), expected)


def test_mcc_compiled_every_cuda_source_and_nvcc_never_ran():
    commands = re.findall(r"#\$ (\S+) .*/(\w+\.cu) ", (BUILD / "build.log").read_text())
    assert {source for _, source in commands} == {
        f"{name}_cuda.cu" for name in ("scatter", "segment_coo", "segment_csr")
    }
    assert all(program.endswith("/_sim/sdk/bin/mcc") for program, _ in commands)
    assert not (BUILD / "tripwire/bin/nvcc.calls").exists()
    libraries = list((BUILD / "site/torch_scatter").glob("*_cuda.so"))
    assert len(libraries) == 4
    for library in libraries:
        assert not re.search(rb"nv_fatbin|libcudart|__cudaRegister", library.read_bytes())
