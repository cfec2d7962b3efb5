"""What torch keys on CUDA, besides device strings and the names in torch.cuda."""

import os
import sys
import warnings

import pytest
import torch
import torch.distributed as dist

from support import torch_is_before

torchada = sys.modules["torchada"]  # a file that imports it is not told CUDA
pytestmark = pytest.mark.usefixtures("under_run")


def compiled(function):
    torch._dynamo.reset()
    return torch.compile(function, fullgraph=True, backend="eager")


def test_autocast_to_float32_casts_up():
    x = torch.ones(2, 2, device="cuda", dtype=torch.bfloat16)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with torch.autocast("cuda", torch.bfloat16), torch.autocast("cuda", torch.float32):
            assert (x @ x).dtype == torch.float32


def test_autocast_says_when_it_turns_off():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torchada.undo_patches()
        torchada.apply_patches()
        torch.autocast("cuda", torch.float64)
    assert "is not supported. Disabling autocast" in str(caught[-1].message)


def test_autocast_rules_of_custom_operators_hold():
    @torch.library.custom_op("surface::twice", mutates_args=())
    def twice(x: torch.Tensor) -> torch.Tensor:
        return x * 2

    twice.register_fake(torch.empty_like)
    torch.library.define("surface::first", "(Tensor[] xs) -> Tensor")
    torch.library.impl("surface::first", "CUDA", lambda xs: xs[0].clone())
    twice.register_autocast("cuda", torch.bfloat16)
    for name in ("surface::twice", "surface::first"):
        torch.library.register_autocast(name, "cuda", torch.half)
    x = torch.ones(1, device="cuda")
    with torch.autocast("cuda"):
        assert twice(x).dtype == torch.ops.surface.first([x]).dtype == torch.half
        assert compiled(lambda x: twice(x))(x).dtype == torch.half
    assert twice(x).dtype == torch.float32


def test_private_bindings_work_or_say_that_they_cannot():
    bindings = torch._C
    with torch.cuda.device(0):
        bindings._cuda_setDevice(1)
        assert (bindings._cuda_getDevice(), bindings._cuda_getDeviceCount()) == (1, 2)
    assert bindings._cuda_isCurrentStreamCapturing() is False
    assert bindings._cuda_clearCublasWorkspaces() is bindings._cuda_emptyCache() is None
    assert not torch.cuda._is_compiled()
    with pytest.raises(AttributeError, match=r"torchada: .* no counterpart"):
        bindings._cuda_tunableop_enable(True)


def in_device_context(x):
    with torch.cuda.device(x.device.index):
        return x + 1


def by_properties(x):
    return x + (torch.cuda.get_device_properties(x.device).multi_processor_count > 0)


def by_stream_class(x):
    return x + isinstance(torch.cuda.current_stream(), torch.cuda.Stream)


def by_the_card(x):
    return x + (torch.cuda.is_bf16_supported() and len(torch.cuda.get_device_name()) > 0)


def by_our_predicates(x):
    platform = (
        torchada.get_platform() is torchada.detect_platform() and not torchada.is_cpu_platform()
    )
    vendor = not torchada.is_cuda_platform() and torchada.get_device_name() != "cuda"
    gpu = torchada.is_gpu_device(x) and torchada.is_cuda_like_device(x.device)
    return x + (platform and vendor and gpu and torchada.cuda.is_available())


@pytest.mark.parametrize(
    "function", [in_device_context, by_properties, by_stream_class, by_the_card, by_our_predicates]
)
def test_dynamo_traces_it_whole(function):
    if function is by_stream_class and torch_is_before("2.13"):
        pytest.skip("this Dynamo takes every stream for a torch.Stream, on NVIDIA too")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert compiled(function)(torch.ones(1, device="cuda:1")).tolist() == [2]


def test_compiling_leaves_the_cards_random_numbers_alone():
    def drawing_backend(graph, examples):
        torch.rand(5, device="cuda")
        return graph

    x = torch.ones(3, device="cuda")
    torch.manual_seed(0)
    expected = torch.rand(3, device="cuda")
    torch.manual_seed(0)
    torch.compile(torch.sin, backend=drawing_backend)(x)
    with torch._dynamo.utils.preserve_rng_state():
        torch.rand(5, device="cuda")
    assert torch.equal(torch.rand(3, device="cuda"), expected)


def test_dlpack_shares_memory():
    x = torch.zeros(2, device="cuda:1")
    torch.from_dlpack(x).add_(1)
    assert x.tolist() == [1, 1] and x.__dlpack_device__()[1] == 1


def test_a_process_group_takes_nccls_options_and_variables(monkeypatch):
    options = dist.ProcessGroupNCCL.Options(is_high_priority_stream=True)
    for value in ("1", None):
        if value:
            monkeypatch.setenv("TORCH_NCCL_BLOCKING_WAIT", value)
        else:
            monkeypatch.delenv("TORCH_NCCL_BLOCKING_WAIT")
        dist.init_process_group(
            "nccl", store=dist.HashStore(), rank=0, world_size=1, pg_options=options
        )
        assert isinstance(dist.group.WORLD, dist.ProcessGroupNCCL)
        dist.destroy_process_group()
        assert os.environ.get("TORCH_MCCL_BLOCKING_WAIT") == value


@pytest.mark.filterwarnings("ignore:torch.set_default_tensor_type")
def test_a_cuda_default_type_reaches_the_old_constructor():
    torch.set_default_tensor_type("torch.cuda.HalfTensor")
    try:
        made = [torch.Tensor(2, 3), torch.Tensor([1]), torch.ones(1), torch.nn.Linear(1, 1).weight]
    finally:
        torch.set_default_tensor_type(torch.FloatTensor)
    assert {(x.is_cuda, x.dtype) for x in made} == {(True, torch.half)}
    assert not torch.Tensor(1).is_cuda
