"""torch.compile, TorchScript, FX, export, torch.library and the profiler."""

import io
import json

import pytest
import torch
from torch import nn
from torch.nn.attention.flex_attention import flex_attention
from torch.profiler import ProfilerActivity, profile
from torch.testing import assert_close

from support import SIM, python


@pytest.fixture(autouse=True)
def fresh_dynamo():
    torch._dynamo.reset()


def with_autocast(x):
    with torch.autocast("cuda", dtype=torch.bfloat16):
        return (x @ x).to(torch.get_autocast_gpu_dtype()) * torch.is_autocast_enabled()


def with_old_autocast(x):
    with torch.cuda.amp.autocast():
        return x @ x


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + torch.ones(2, device="cuda"),
        lambda x: x.cpu().cuda(1),
        lambda x: x.to(torch.device("cuda", 1)),
        lambda x: x + 1 if x.is_cuda else x - 1,
        lambda x: x + 1 if x.cpu().is_cuda else x - 1,
        lambda x: x + 1 if x.device.type == "cuda" else x - 1,
        lambda x: x + 1 if torch.cuda.is_available() else x - 1,
        lambda x: x + 1 if x.device == torch.device("cuda:0") else x - 1,
        lambda x: x.type("torch.cuda.HalfTensor"),
        lambda x: x.cpu().type(torch.cuda.HalfTensor),
        lambda x: x * torch.cuda.device_count() + torch.cuda.current_device(),
        with_autocast,
        with_old_autocast,
    ],
)
def test_compiled_code_is_one_graph_and_agrees_with_eager_code(function):
    x = torch.ones(2, 2, device="cuda")
    assert_close(torch.compile(function, backend="aot_eager", fullgraph=True)(x), function(x))


def test_inductor_trains_and_a_second_process_hits_the_cache(tmp_path):
    code = """
        import json, torchada, torch
        def f(x):
            return ((x + torch.ones(3, device="cuda:1")) ** 2).sum()
        x = torch.ones(3, device="cuda:1", requires_grad=True)
        y = torch.compile(f, fullgraph=True)(x)
        y.backward()
        assert y.item() == 12 and x.grad.tolist() == [4] * 3 and y.device == x.device
        print(json.dumps(torch._dynamo.utils.counters["aot_autograd"]))
    """
    # The default length of vector saves Inductor from compiling probes for each instruction set.
    env = SIM | {"TORCHINDUCTOR_CACHE_DIR": tmp_path, "ATEN_CPU_CAPABILITY": "default"}
    first, second = (json.loads(python(code, env=env).stdout) for _ in range(2))
    assert (first.get("autograd_cache_miss"), second.get("autograd_cache_hit")) == (1, 1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torchscript_runs_and_leaves_strings_alone():
    @torch.jit.script
    def make(x: torch.Tensor):
        return torch.zeros(2, device="cuda"), x.to(torch.device("cuda", 1)), "cuda"

    made, moved, text = make(torch.ones(1))
    assert (str(made.device), str(moved.device), text) == ("musa:0", "musa:1", "cuda")
    file = io.BytesIO()
    torch.jit.save(torch.jit.script(nn.Linear(1, 1)), file)
    file.seek(0)
    assert torch.jit.load(file, map_location="cuda").weight.is_cuda


def test_fx_and_export():
    class Model(nn.Module):
        def forward(self, x):
            return x.to(torch.device("cuda")) + torch.ones(1, device="cuda")

    x = torch.ones(1)
    for module in (torch.fx.symbolic_trace(Model()), torch.export.export(Model(), (x,)).module()):
        assert_close(module(x), torch.full((1,), 2.0, device="cuda"))


@pytest.mark.filterwarnings("ignore:flex_attention called without")
def test_flex_attention_accepts_the_card():
    q, k, v = torch.randn(3, 1, 2, 4, 16, device="cuda")
    assert_close(flex_attention(q, k, v), nn.functional.scaled_dot_product_attention(q, k, v))


@pytest.fixture
def library():
    with torch.library._scoped_library("theirs", "DEF") as library:
        library.define("which(Tensor x) -> str")
        yield library


def which():
    return torch.ops.theirs.which(torch.ones(1, device="cuda"))


def test_a_librarys_own_key_may_be_cuda(library):
    with torch.library._scoped_library("theirs", "IMPL", "CUDA") as kernels:
        kernels.impl("which", lambda x: "cuda")
        assert which() == "cuda"


def test_the_key_may_be_a_cuda_variant(library):
    torch.library.impl("theirs::which", "CUDA", lambda x: "cuda", lib=library)
    assert which() == "cuda"
    library.impl("which", lambda x: "autocast", dispatch_key="AutocastCUDA")
    with torch.autocast("cuda"):
        assert which() == "autocast"


@pytest.mark.filterwarnings("ignore:Warning only once")
@pytest.mark.parametrize("keys", [("CUDA", "PrivateUse1"), ("PrivateUse1", "CUDA")])
def test_a_kernel_written_for_musa_wins(library, keys):
    for key in keys:
        library.impl("which", lambda x, key=key: key, key)
    assert which() == "PrivateUse1"


def test_torchs_own_cuda_kernels_stay_on_cuda(library):
    exec("library.impl('which', str, 'CUDA')", {"__name__": "torch._native", "library": library})
    with pytest.raises(NotImplementedError):
        which()


def test_custom_ops_for_cuda():
    @torch.library.custom_op("theirs_too::fill", mutates_args=(), device_types="cuda")
    def fill(count: int, device: torch.device) -> torch.Tensor:
        return torch.ones(count, device=device)

    assert fill(2, torch.device("cuda")).is_cuda
    with pytest.raises(RuntimeError, match="cpu"):
        fill(2, torch.device("cpu"))


@pytest.mark.filterwarnings("ignore")
def test_profilers_time_the_card():
    x = torch.ones(64, 64, device="cuda")
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as modern:
        x @ x
    assert isinstance(modern, profile)
    assert modern.use_device == "musa"
    assert "aten::mm" in modern.key_averages().table(sort_by="cuda_time_total")
    for options in ({"use_cuda": True}, {"use_device": "cuda"}):
        with torch.autograd.profiler.profile(**options) as legacy:
            x @ x
        assert max(event.device_time_total for event in legacy.key_averages()) > 0
