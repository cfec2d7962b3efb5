"""The places where torch itself asks for CUDA."""

import ast
import inspect
import runpy

import pytest
import torch
from torch._higher_order_ops.associative_scan import associative_scan
from torch.autograd import DeviceType
from torch.backends import cuda as backend
from torch.distributed.checkpoint.staging import DefaultStager, StagingOptions
from torch.profiler import ProfilerActivity, profile

from _torchada import _C
from support import ROOT, SIM, TORCHADA, adapter_restarted, python, run, torch_is_before, write

SCANNER = runpy.run_path(str(ROOT / "tools/torch_gates.py"))


def test_each_gate_of_this_torch_has_a_row():
    assert SCANNER["without_a_row"]() == []
    rows = [(module, function) for module, function, *_ in _C.torch_gates()]
    assert len(rows) == len(set(rows)) > 200


def test_each_kind_of_gate_is_found():
    source = """
if torch.cuda._is_compiled(): pass
def a(): return torch.cuda.is_available()
class B:
    def b(self): return torch.version.cuda
def c(x): return x.device.type in ("xpu", "cuda")
def d(xs): return all(x.type != "cuda" for x in xs)
def e(x): return x.to("cuda"), torch.xpu.is_available()
"""
    found = list(SCANNER["functions_with_gates"](ast.parse(source)))
    assert found == ["<module>", "a", "b", "c", "<genexpr>"]


def test_an_opened_gate_finds_cuda_and_the_others_do_not(under_run):
    assert not torch.cuda.amp.common.amp_definitely_not_available()
    assert torch._utils._get_available_device_type() == "musa"
    x = torch.arange(1.0, 5.0)
    assert torch.equal(associative_scan(torch.mul, x.cuda(), 0).cpu(), x.cumprod(0))


def test_a_checkpoint_is_staged_in_pinned_memory(under_run):
    torch.ones(1).pin_memory()
    stager = DefaultStager(StagingOptions(use_pinned_memory=True, use_shared_memory=True))
    staged = stager.stage({"w": torch.arange(4096.0, device="cuda")}).result()["w"]
    assert staged.is_pinned() and torch.equal(staged, torch.arange(4096.0))
    stager.close()


def test_torchs_timer_waits_for_every_stream():
    code = """
        import torchada, torch
        from torch._inductor.utils import timed
        x, side = torch.zeros(4096, device="cuda"), torch.cuda.Stream()
        torch.cuda.synchronize()
        def work():
            with torch.cuda.stream(side):
                return x.add_(1)
        timed(work, (), times=3)
        print(x.sum().item())
    """
    assert python(code, env=SIM | {"TORCHADA_SIM_STRICT": "1"}).stdout == "12288.0\n"


def test_an_optimizer_that_is_not_capturable_refuses_a_capture():
    weight = torch.ones(2, device="cuda", requires_grad=True)
    weight.grad = torch.ones_like(weight)
    optimizer = torch.optim.Adam([weight])
    optimizer.step()
    refusal = pytest.raises(RuntimeError, match="capturable is False")
    with torch.cuda.graph(torch.cuda.CUDAGraph()), refusal:
        weight.grad.mul_(2)
        optimizer.step()


@pytest.mark.parametrize(
    ("device", "dtype", "flash"),
    [("cuda", torch.half, True), ("cuda", torch.double, False), ("cpu", torch.half, False)],
)
def test_the_attention_backends_say_what_torch_musa_would_choose(device, dtype, flash):
    q = torch.zeros(1, 2, 8, 64, device=device, dtype=dtype)
    params = backend.SDPAParams(q, q, q, None, 0.0, False, False)
    assert backend.is_flash_attention_available()
    with torch.nn.attention.sdpa_kernel(backend.SDPBackend.FLASH_ATTENTION):
        assert backend.can_use_flash_attention(params) is flash
        assert not backend.math_sdp_enabled()
    assert not backend.can_use_efficient_attention(params)
    assert not backend.can_use_cudnn_attention(params)


def test_the_settings_of_nvidias_libraries_are_remembered():
    with adapter_restarted():
        assert backend.preferred_linalg_library("cusolver") == torch._C._LinalgBackend.Cusolver
        assert backend.preferred_blas_library("cublaslt") == torch._C._BlasBackend.Cublaslt
        if not torch_is_before("2.13"):
            assert backend.blas_workspace_size(1024) == backend.cublaslt_workspace_size() == 1024
        backend.cufft_plan_cache[1].max_size = 7
        backend.cufft_plan_cache.clear()
        assert (backend.cufft_plan_cache.size, backend.cufft_plan_cache[1].max_size) == (0, 7)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_every_question_of_backends_cuda_has_an_answer():
    values = [getattr(backend, name) for name in backend.__all__]
    for function in filter(inspect.isfunction, values):
        parameters = inspect.signature(function).parameters.values()
        if all(each.default is not each.empty for each in parameters):
            assert function() is not None, function


def test_nccl_has_the_posed_release(under_run):
    assert torch.cuda.nccl.version() == (2, 18, 1)


@pytest.mark.skipif(torch_is_before("2.13"), reason="the simulator's rows need a later torch")
def test_the_profilers_rows_for_cuda_are_the_cards():
    assert ProfilerActivity.CUDA in torch.profiler.supported_activities()
    a = torch.ones(64, 64, device="cuda")
    with profile(activities=torch.profiler.supported_activities()) as seen:
        a @ a
        torch.cuda.synchronize()
    assert any(event.device_type == DeviceType.CUDA for event in seen.events())


def test_dispatch_keys_that_python_names_are_the_cards():
    with torch.library._scoped_library("their_keys", "DEF") as library:
        library.define("twice(Tensor x) -> Tensor")
        assert not torch._C._dispatch_has_kernel_for_dispatch_key("their_keys::twice", "CUDA")
        library.impl("twice", lambda x: x * 2, "CUDA")
        assert torch._C._dispatch_has_kernel_for_dispatch_key("their_keys::twice", "CUDA")
        x = torch.ones(1, device="cuda")
        assert torch._C._dispatch_keys(x).has(torch._C.DispatchKey.CUDA)
        kernel = torch.library.get_kernel("their_keys::twice", "CUDA")
        assert kernel.call_boxed(torch._C._dispatch_keys(x), x).item() == 2


def test_code_that_names_both_keys_can_tell_them_apart():
    keys = {torch._C.DispatchKey.CUDA, torch._C.DispatchKey.PrivateUse1}
    assert len(keys) == 2


def test_compile_kernel_says_what_to_use():
    with pytest.raises(NotImplementedError, match="load_inline"):
        torch.cuda._compile_kernel("__global__ void k() {}", "k")


GLOO = """
    import sys, pytest, torch, torch.distributed as dist
    dist.init_process_group(sys.argv[1])
    rank = dist.get_rank()
    torch.cuda.set_device(rank)
    group = dist.new_group(backend="gloo") if sys.argv[1] == "nccl" else None
    mine = lambda: torch.full((2,), rank + 1.0, device="cuda")

    torch.manual_seed(rank)
    model = torch.nn.Linear(2, 1).cuda()
    if sys.argv[2] == "model":
        wrapped = torch.nn.parallel.DistributedDataParallel(model, process_group=group)
        for _ in range(3):
            model.zero_grad()
            wrapped(mine()).sum().backward()
            assert model.weight.grad.tolist() == [[1.5, 1.5]]

    x = mine()
    assert dist.all_reduce(x, group=group, async_op=True).wait() and x.tolist() == [3, 3]
    dist.broadcast(x := mine(), 1, group=group)
    assert x.is_cuda and x.tolist() == [2, 2]
    dist.all_gather(parts := [mine(), mine()], mine(), group=group)
    assert torch.cat(parts).tolist() == [1, 1, 2, 2]
    dist.all_gather_into_tensor(x := torch.zeros(4, device="cuda"), mine(), group=group)
    assert x.tolist() == [1, 1, 2, 2]
    dist.gather(mine(), parts := [mine(), mine()] if rank == 0 else None, group=group)
    assert rank or torch.cat(parts).tolist() == [1, 1, 2, 2]
    dist.all_reduce(x := torch.ones(1), group=group)
    assert x.item() == 2
    with pytest.raises(RuntimeError, match="only tensors on the CPU"):
        dist.send(mine(), 1 - rank, group=group)
    dist.all_reduce(x := mine(), group=dist.new_subgroups()[0])
    assert x.tolist() == [3, 3]
    dist.barrier()
    dist.destroy_process_group()
    print("right")
"""


@pytest.mark.parametrize(
    ("default", "first"), [("gloo", "model"), ("nccl", "model"), ("nccl", "x")]
)
def test_gloo_takes_tensors_on_the_card(tmp_path, default, first):
    start = "torchrun", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"
    script = write(tmp_path / "job.py", GLOO)
    result = run(TORCHADA, "run", "--sim", "--strict", *start, script, default, first)
    assert result.stdout.count("right") == 2
