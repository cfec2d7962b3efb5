"""The simulator is evidence only if it refuses what a card refuses, and has the real quirks."""

import io

import pytest
import torch

import torch_musa
from support import SIM, python
from torchada._selftest import as_saved_on_nvidia


@pytest.mark.parametrize(
    "cuda_code",
    [
        lambda: torch.ones(1, device="cuda"),
        lambda: torch.ones(1).cuda(),
        lambda: torch.ones(1).to("cuda:0"),
        lambda: torch.nn.Linear(1, 1).cuda(),
        lambda: torch.cuda.synchronize(),
        lambda: torch.cuda.Stream(),
        lambda: torch.load(as_saved_on_nvidia(torch.ones(1))),
    ],
)
def test_cuda_code_fails_without_the_adapter(cuda_code):
    with pytest.raises(
        (RuntimeError, AssertionError, AttributeError), match=r"(?i)cuda|nvidia|dummy base class"
    ):
        cuda_code()


def test_it_knows_no_cuda_name_that_the_real_package_lacks():
    assert [name for name in dir(torch_musa) if "cuda" in name.lower()] == ["overwrite_cuda_api"]
    assert not torch.ones(1, device="musa").is_cuda
    assert not hasattr(torch.musa.current_stream(), "cuda_stream")


def test_a_fresh_process_has_the_real_start_up_quirks():
    python(
        """
        import sys, torch
        assert "torchada" not in sys.modules and "torch_musa" in sys.modules
        assert {"torch._dynamo", "torch._inductor", "torch.distributed.fsdp"} <= set(sys.modules)
        late = ["default_generators", "has_half"]
        assert not torch.musa.is_initialized() and not any(hasattr(torch.musa, n) for n in late)
        torch.ones(1, device="musa")
        assert torch.musa.is_initialized() and all(hasattr(torch.musa, n) for n in late)
        for cuda_code in ("torch.ones(1, device='cuda')", "torch.ones(1).cuda()"):
            try:
                eval(cuda_code)
            except (RuntimeError, AssertionError):
                continue
            sys.exit(cuda_code + " worked")

        import os
        if os.fork() == 0:
            try:
                torch.musa.current_device()
            except RuntimeError as error:
                os._exit(0 if "forked subprocess" in str(error) else 2)
            os._exit(1)
        assert os.wait()[1] == 0
        """,
        env=SIM,
    )


@pytest.mark.parametrize("other", ["cpu", "musa:1"])
@pytest.mark.parametrize(
    "operation",
    [
        torch.add,
        torch.mm,
        torch.Tensor.mul_,
        lambda a, b: torch.cat([a, b]),
        lambda a, b: torch.neg(a, out=b),
        lambda a, b: torch.conv1d(a[None], b[..., None]),
        lambda a, b: torch.nn.functional.embedding(b.long(), a),
    ],
)
def test_mixed_devices_are_refused(operation, other):
    with pytest.raises(RuntimeError, match="device"):
        operation(torch.ones(2, 2, device="musa"), torch.ones(2, 2, device=other))


def test_cpu_scalars_indices_and_copies_may_mix():
    x = torch.arange(4.0, device="musa:1")
    assert (x + torch.tensor(1.0))[torch.tensor([3])].tolist() == [4]
    assert torch.empty(4, device="musa:0").copy_(x).tolist() == [0, 1, 2, 3]


def test_a_cpu_generator_is_refused():
    with pytest.raises(RuntimeError, match="generator"):
        torch.rand(1, device="musa", generator=torch.Generator())


def test_a_device_that_is_not_there_is_refused():
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        torch.ones(1, device="musa:2")


def test_an_operator_with_only_a_cpu_kernel_does_not_run():
    with torch.library._scoped_library("cpu_only", "DEF") as library:
        library.define("twice(Tensor x) -> Tensor")
        library.impl("twice", lambda x: x * 2, "CPU")
        with pytest.raises(NotImplementedError, match="'musa' backend"):
            torch.ops.cpu_only.twice(torch.ones(1, device="musa"))


def test_a_card_tensor_is_not_host_memory_to_torch():
    with pytest.raises(TypeError, match="numpy"):
        torch.ones(1, device="musa").numpy()
    saved = io.BytesIO()
    torch.save(torch.ones(1, device="musa:1"), saved)
    assert b"musa:1" in saved.getvalue()
