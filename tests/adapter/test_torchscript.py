"""TorchScript gives eager's results. This file, like script_cases.py, is told CUDA."""

import contextlib
import copy
import functools
import importlib
import io
import itertools
import json
import sys
import zipfile
from pathlib import Path
from unittest import mock

import pytest
import torch
from torch import Tensor, nn

from support import SIM, adapter_restarted, python

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::torch.jit.TracerWarning"
)

HERE = Path(__file__).parent
PLAIN = {"PYTHONPATH": HERE, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONWARNINGS": "ignore"}
_serial = itertools.count()


@pytest.fixture
def fresh(place):
    """Imports source under a new name, as torch keeps what it has compiled."""
    return lambda source: place("project", f"their_script{next(_serial)}", source)


@pytest.fixture
def cases(under_run, fresh):
    return fresh((HERE / "script_cases.py").read_text())


@pytest.fixture(params=["launcher", "import"])
def either_cases(request, fresh):
    if request.param == "launcher":
        request.getfixturevalue("under_run")
    return fresh((HERE / "script_cases.py").read_text())


def matrix(device="cuda"):
    return torch.linspace(0.1, 1.7, 16, device=device).reshape(4, 4)


def saved(script):
    file = io.BytesIO()
    torch.jit.save(script, file)
    file.seek(0)
    return file


def reloaded(script):
    return torch.jit.load(saved(script))


def frozen(module):
    return torch.jit.freeze(torch.jit.script(module))


WAYS = {
    "script": torch.jit.script,
    "copy": lambda module: copy.deepcopy(torch.jit.script(module)),
    "load": lambda module: reloaded(torch.jit.script(module)),
    "freeze": frozen,
    "freeze and load": lambda module: reloaded(frozen(module)),
    "for inference": lambda module: torch.jit.optimize_for_inference(torch.jit.script(module)),
}
every_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
REGIONS = (
    contextlib.nullcontext,
    lambda: torch.autocast("cuda"),
    lambda: torch.autocast("cuda", dtype=torch.bfloat16),
    lambda: torch.autocast("cpu"),
)


@every_way
def test_questions_about_devices_get_eagers_answers(either_cases, way):
    module = either_cases.Asks().cuda().eval()
    script = way(module)
    for device in ("cuda", "cpu", "cuda:1", "cuda"):
        x = matrix(device)
        assert either_cases.described(script(x)) == either_cases.described(module(x))


def test_those_answers_are_nvidias(cases):
    answers, texts, tensors = torch.jit.script(cases.Asks().cuda())(torch.ones(1, device="cuda:1"))
    assert [at for at, answer in enumerate(answers) if not answer] == [1, 5, 9, 10]
    assert texts[:4] == ["cuda", "cuda:1", "cuda:1", "on cuda:1, of 1"]
    assert [tensor.item() for tensor in tensors] == [4, 2, 0.5]


@every_way
def test_cuda_moves_a_tensor_to_the_current_card(either_cases, way):
    script = way(either_cases.Moves().eval())
    for card, start in itertools.product((0, 1), ("cpu", "cuda:0", "cuda:1")):
        with torch.cuda.device(card):
            assert [y.get_device() for y in script(matrix(start))] == [card, card]
    x = matrix()
    assert script(x)[0].data_ptr() == x.data_ptr()


def test_a_script_method_a_definition_and_a_hook_are_adapted(under_run):
    class Old(torch.jit.ScriptModule):
        def __init__(self):
            super().__init__()
            self.define("def place(self, x):\n    return x.device.type, x.is_cuda\n")

        @torch.jit.script_method
        def forward(self, x):
            return x.cuda().is_cuda, str(x.device)

    def hook(self, inputs: tuple[Tensor], output: Tensor):
        return output + 1 if output.is_cuda else output

    assert Old()(matrix()) == (True, "cuda:0") and Old().place(matrix()) == ("cuda", True)
    hooked = nn.Identity()
    hooked.register_forward_hook(hook)
    assert torch.equal(torch.jit.script(hooked)(matrix()), matrix() + 1)


def test_print_shows_what_eager_shows(under_run, capfd):
    @torch.jit.script
    def show(x):
        print("on", x.device)

    show(matrix())
    assert capfd.readouterr().out == "on cuda:0\n"


def test_a_trace_keeps_the_branches_of_a_script_that_it_calls(cases):
    step = torch.jit.script(cases.Branch())
    traced = reloaded(torch.jit.trace(nn.Sequential(step), matrix()))
    assert torch.equal(traced(matrix()), matrix() * 2)
    assert torch.equal(traced(matrix("cpu")), matrix("cpu") * 3)
    assert torch.jit.trace(lambda x: x.cuda(), matrix("cpu"))(matrix("cpu")).is_cuda


VENDOR = "MUSA".lower()
KNOWS_THE_VENDOR = f"""
    import torch, torch_{VENDOR}

    class Place(torch.nn.Module):
        def forward(self, x):
            return x.device.type, x.is_cuda
"""


def test_each_file_keeps_its_own_spelling_also_when_saved(cases, fresh):
    class Both(nn.Module):
        def __init__(self):
            super().__init__()
            self.theirs = fresh(KNOWS_THE_VENDOR).Place()

        def forward(self, x):
            return x.device.type, self.theirs(x)

    module = Both().eval()
    assert module(matrix()) == ("cuda", (VENDOR, True))
    for way in WAYS.values():
        assert way(module)(matrix()) == module(matrix())


def test_each_function_of_a_file_keeps_the_spelling_that_it_compares_with(under_run, fresh):
    module = fresh(
        """
        def theirs(x):
            return x.device.type == "musa"

        def nvidias(x):
            return x.device.type == "cuda", theirs(x)
        """
    )
    assert torch.jit.script(module.nvidias)(matrix()) == module.nvidias(matrix()) == (True, True)


def test_a_script_sees_the_release_of_cuda_that_its_file_sees(under_run):
    def facts():
        return torch.version.cuda, torch.backends.cudnn.is_available()

    assert torch.jit.script(facts)() == facts() and all(facts())


def test_is_available_is_never_answered_otherwise_than_eagerly(either_cases, fresh):
    """Plain torch cannot script it."""
    ask = fresh("import torch\ndef ask():\n    return torch.cuda.is_available()").ask
    try:
        script = torch.jit.script(ask)
    except (OSError, RuntimeError):
        script = None
    assert script is None or script() == ask()


@every_way
@pytest.mark.parametrize("name", ["Casts", "AsksAboutAutocast", "Decorated"])
def test_autocast_casts_as_it_does_eagerly(cases, name, way):
    module = nn.Sequential(getattr(cases, name)()).cuda().eval()
    script = way(module)
    for region in REGIONS * 2:
        with region():
            state = torch.is_autocast_enabled(), torch.get_autocast_dtype("cuda")
            assert cases.described(script(matrix())) == cases.described(module(matrix()))
            assert state == (torch.is_autocast_enabled(), torch.get_autocast_dtype("cuda"))


def test_a_trace_with_regions_runs_on_plain_torch(cases, tmp_path):
    with torch.autocast("cuda"):
        torch.jit.trace(cases.product, matrix()).save(str(tmp_path / "traced.pt"))
    code = "import torch; print(torch.jit.load('traced.pt')(torch.ones(2, 2)).tolist())"
    assert python(code, cwd=tmp_path, env=PLAIN).stdout == "[[2.0, 2.0], [2.0, 2.0]]\n"


def test_a_region_that_turns_autocast_off_does_not_overflow(either_cases):
    x = torch.full((4, 4), 200.0, device="cuda")
    with torch.autocast("cuda"):
        assert torch.mm(x, x).isinf().all()
        for script in (
            torch.jit.script(either_cases.product),
            torch.jit.trace(either_cases.product, x),
        ):
            assert script(x).unique().tolist() == [160_000]


@pytest.mark.parametrize(
    "then",
    [copy.deepcopy, reloaded, functools.partial(torch.jit.freeze, optimize_numerics=False)],
    ids=["copy", "load", "freeze"],
)
@pytest.mark.parametrize("region", REGIONS[:3], ids=["off", "float16", "bfloat16"])
def test_a_trace_casts_as_eager_did_when_it_was_made(cases, region, then):
    module = nn.Sequential(cases.Casts()).cuda().eval().requires_grad_(False)
    enter = torch.autocast.__enter__
    with region():
        traced = then(torch.jit.trace(module, matrix()))
        x = matrix() + 1
        assert cases.described(traced(x)) == cases.described(module(x))
    assert torch.autocast.__enter__ is enter


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_gradients_agree_when_a_warm_script_meets_autocast(device):
    module = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4), nn.Sigmoid()).to(device)
    script = torch.jit.script(module)
    for enabled in [False] * 4 + [True] * 4 + [False]:
        gradients = []
        for model in (module, script):
            with torch.autocast(device, enabled=enabled):
                loss = model(matrix(device)).float().sum()
            gradients.append(torch.autograd.grad(loss, list(module.parameters())))
        torch.testing.assert_close(*gradients, atol=0, rtol=0)


def test_an_error_or_a_return_closes_the_region():
    @torch.jit.script
    def leave(x, fail: bool):
        with torch.autocast("cuda"):
            if fail:
                raise ValueError("as asked")
            return torch.mm(x, x)

    with pytest.raises(torch.jit.Error, match="as asked"):
        leave(matrix(), True)
    assert not torch.is_autocast_enabled()
    assert leave(matrix(), False).dtype == torch.float16 and not torch.is_autocast_enabled()


def test_a_fork_inherits_the_region_and_waiting_inside_one_is_refused():
    def square(x):
        return torch.mm(x, x)

    def finish(future: torch.jit.Future[Tensor]):
        return torch.jit.wait(future)

    def waits_after(x):
        with torch.autocast("cuda"):
            future = torch.jit.fork(square, x)
        return finish(future)

    def waits_inside(x):
        with torch.autocast("cuda"):
            return finish(torch.jit.fork(square, x))

    assert torch.jit.script(waits_after)(matrix()).dtype == torch.float16
    with pytest.raises(RuntimeError, match="wait after the region"):
        torch.jit.script(waits_inside)


def test_a_region_that_is_entered_by_hand_is_refused():
    def by_hand(x):
        torch.autocast("cuda").__enter__()
        return torch.mm(x, x)

    with pytest.raises(RuntimeError, match="through `with`"):
        torch.jit.script(by_hand)


@pytest.mark.parametrize(
    ("settings", "env"),
    [
        ("C._jit_set_profiling_mode(False); C._jit_set_profiling_executor(False)", {}),
        ("C._jit_set_texpr_fuser_enabled(False); C._jit_set_autocast_mode(True)", {}),
        ("C._set_graph_executor_optimize(False)", {}),
        ("pass", {"TORCH_JIT_DISABLE_NEW_EXECUTOR": "1"}),
    ],
    ids=["legacy executor", "old fuser", "not optimised", "by variable"],
)
def test_no_executor_or_fuser_changes_a_result(settings, env):
    code = f"""
        import torch, script_cases as cases
        C = torch._C
        {settings}
        C._jit_override_can_fuse_on_cpu(True), C._jit_override_can_fuse_on_gpu(True)
        x = torch.linspace(0.1, 1.7, 16, device="cuda").reshape(4, 4)
        turn = torch.jit.CompilationUnit("def f(x):\\n    return x * x.cos() - x.sin() * x\\n").f
        for module in (cases.Asks().cuda().eval(), cases.Casts().cuda().eval()):
            script = torch.jit.script(module)
            for _ in range(4):
                assert cases.described(script(x)) == cases.described(module(x))
                assert torch.equal(turn(x), x * x.cos() - x.sin() * x)
        print(script(x)[3].dtype)
    """
    result = python(code, env=SIM | PLAIN | env | {"TORCHADA_RUN": "1"})
    assert result.stdout == "torch.float16\n"


def test_what_is_saved_here_gives_the_programs_own_results_on_plain_torch(either_cases, tmp_path):
    """The twin is scripted there, from the same source."""
    for name in ("Asks", "Casts", "Moves"):
        script = torch.jit.script(getattr(either_cases, name)().eval())
        if name != "Moves":
            script(matrix("cpu"))
        script.save(str(tmp_path / f"{name}.pt"))
    code = """
        import sys, torch, script_cases as cases
        assert not any("musa" in name for name in sys.modules)
        x = torch.linspace(0.1, 1.7, 16).reshape(4, 4)
        for name in NAMES:
            script = torch.jit.load(f"{name}.pt")
            twin = torch.jit.script(getattr(cases, name)().eval())
            assert cases.described(script(x)) == cases.described(twin(x)), name
        try:
            print(torch.jit.load("Moves.pt")(x)[0].device.type)
        except RuntimeError as error:
            print("cuda" if "CUDA" in str(error) or "NVIDIA driver" in str(error) else error)
    """
    # A device that is a constant is saved by the card's own name, unless the code is told CUDA.
    names = ["Casts", "Asks"] if torch.device("cuda").type == "cuda" else ["Casts"]
    assert python(code.replace("NAMES", repr(names)), cwd=tmp_path, env=PLAIN).stdout == "cuda\n"


def test_saving_again_and_again_adds_nothing(cases):
    def size(script):
        with zipfile.ZipFile(saved(script)) as archive:
            code = b"".join(archive.read(n) for n in archive.namelist() if n.endswith(".py"))
        assert b"torchada" not in code
        return code.count(b"torch.replace"), code.count(b"torch.device(")

    script = torch.jit.script(cases.Asks().cuda())
    assert size(reloaded(reloaded(script))) == size(reloaded(script))


@pytest.fixture(scope="module")
def from_elsewhere(tmp_path_factory):
    """Plain torch writes the same code whether or not it has a card."""
    folder = tmp_path_factory.mktemp("elsewhere")
    code = """
        import torch, script_cases as cases
        for name in ("Asks", "Casts", "Moves"):
            torch.jit.script(getattr(cases, name)().eval()).save(f"{name}.pt")
        torch.jit.freeze(torch.jit.script(cases.Frozen().eval())).save("Frozen.pt")
        torch.jit.script(cases.Restored()).save("Restored.pt")
    """
    python(code, cwd=folder, env=PLAIN)
    return folder


@pytest.mark.parametrize("launcher", ["1", "0"])
def test_a_file_from_plain_torch_runs_as_its_program_does(cases, from_elsewhere, launcher):
    names = ("Asks", "Casts", "Moves")
    wanted = [cases.described(getattr(cases, name)().cuda().eval()(matrix())) for name in names]
    with adapter_restarted(TORCHADA_RUN=launcher):
        scripts = [torch.jit.load(from_elsewhere / f"{name}.pt", "cuda") for name in names]
        assert [cases.described(script(matrix())) for script in scripts] == wanted
        assert torch.jit.load(from_elsewhere / "Restored.pt", "cuda")() == "cuda, True"


def test_the_casts_that_freezing_wrote_out_act_on_the_card(from_elsewhere):
    script = torch.jit.load(from_elsewhere / "Frozen.pt")
    assert "_autocast_to_reduced_precision" in str(records(from_elsewhere / "Frozen.pt"))
    assert [y.dtype for y in script(matrix())] == [torch.float16, torch.float32]


def records(file):
    with zipfile.ZipFile(file) as archive:
        return [archive.read(name) for name in archive.namelist() if name.endswith(".py")]


def test_a_function_that_was_scripted_before_the_import_is_adapted():
    code = """
        import torch, script_cases
        halve = torch.jit.script(script_cases.halve_on_card)
        import torchada
        print(halve(torch.ones(1, device="cuda")).item())
    """
    assert python(code, env=SIM | PLAIN).stdout == "0.5\n"


def test_torchs_own_library_is_compiled_with_no_python():
    """torch holds a lock meanwhile, so a switch of threads could block both."""
    code = """
        import sys, torch, torchada
        add = torch.jit.CompilationUnit("def add(x):\\n    return 1 + x\\n").add
        print(add(torch.ones(1)).item(), "torchada.patches.torchscript.graphs" in sys.modules)
    """
    assert python(code, env=SIM).stdout == "2.0 False\n"


def test_threads_can_load_and_run_scripts_at_once(from_elsewhere):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import json, sys, torch
        sys.setswitchinterval(1e-5)
        def job(name):
            result = torch.jit.load(f"{name}.pt", "cuda")(torch.ones(4, 4, device="cuda"))
            return result[1][0] if name == "Asks" else [str(y.dtype) for y in result[3:5]]
        with ThreadPoolExecutor(4) as pool:
            print(json.dumps(list(pool.map(job, ["Asks", "Casts"] * 4))))
    """
    result = python(code, cwd=from_elsewhere, env=SIM | PLAIN | {"TORCHADA_RUN": "1"})
    assert json.loads(result.stdout) == ["cuda", ["torch.float16", "torch.float32"]] * 4


def test_undoing_gives_torchscript_back(fresh):
    source = "def ask(x):\n    return x.is_cuda"
    x = matrix()
    with adapter_restarted():
        sys.modules["torchada"].undo_patches()
        assert not torch.jit.script(fresh(source).ask)(x)
    assert torch.jit.script(fresh(source).ask)(x)


def test_scripts_are_refused_if_torch_cannot_be_hooked(fresh, from_elsewhere):
    failing = mock.patch("torchada._C.script_install", side_effect=RuntimeError("it is static"))
    with contextlib.ExitStack() as stack:
        with failing:
            stack.enter_context(adapter_restarted())
        assert matrix().is_cuda
        with pytest.raises(RuntimeError, match=r"as it is static\. Set PYTORCH_JIT=0"):
            torch.jit.script(fresh("def ask(x):\n    return x.is_cuda").ask)
        with pytest.raises(RuntimeError, match="as it is static"):
            torch.jit.load(from_elsewhere / "Asks.pt")


@pytest.mark.parametrize(("device", "operator"), [("cuda", "onnx::Mul"), ("cpu", "onnx::Sub")])
def test_a_script_that_asks_for_the_type_exports_eagers_branch_to_onnx(under_run, device, operator):
    class Model(nn.Module):
        def forward(self, x):
            return x * 2 if x.device.type == "cuda" else x - 1

    # Writing the file would need the onnx package.
    to_graph = importlib.import_module("torch.onnx.utils")._model_to_graph
    graph, _, _ = to_graph(torch.jit.script(Model()), (matrix(device),))
    assert [node.kind() for node in graph.nodes()] == ["onnx::Constant", operator]
