"""Who is told "this is CUDA" under `torchada run`."""

import concurrent.futures
import json
import runpy
import sys

import pytest
import torch

from support import adapter_restarted, run, write

ASKS = """
import torch
def ask(x):
    texts = x.device.type, str(x.device), f"{x.device!r}", "{}".format(x.device), x.type()
    return torch.cuda.is_available(), torch.version.cuda, *texts, x.is_cuda
"""
AS_CUDA = ("cuda", "cuda:0", "device(type='cuda', index=0)", "cuda:0", "torch.cuda.FloatTensor")
AS_MUSA = tuple(text.replace("cuda", "musa") for text in AS_CUDA)
CUDA = (True, "12.1", *AS_CUDA, True)
TRUTH = (False, None, *AS_MUSA, True)
KNOWS = "ON_CARD = hasattr(torch, 'musa')\n"
SITE = "lib/site-packages"


def distribution(folder, name, files=(), editable=None):
    info = folder / f"{name.replace('-', '_')}-1.0.dist-info"
    write(info / "METADATA", f"Name: {name}\nVersion: 1.0\n")
    write(info / "RECORD", "".join(f"{file},,\n" for file in files))
    if editable:
        origin = {"url": editable.as_uri(), "dir_info": {"editable": True}}
        write(info / "direct_url.json", json.dumps(origin))


def answers(ask, as_cuda=""):
    """What a function is told. Compiled, it has to be told the same."""
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA=as_cuda):
        x = torch.ones(1, device="cuda")
        torch._dynamo.reset()
        compiled = torch.compile(lambda x: (x + 1, ask(x)), backend="eager", fullgraph=True)
        assert compiled(x)[1] == ask(x)
        assert torch._utils._get_available_device_type() == "musa"
        return ask(x)


def test_your_own_code_is_told_cuda_unless_you_say_none(place):
    module = place("project", "their_script", ASKS + "# not written for musa\n")
    assert answers(module.ask) == answers(module.ask, "none,their_script") == CUDA
    assert type(answers(module.ask)[2]) is str
    assert answers(module.ask, "none") == TRUTH


def test_your_files_are_decided_one_by_one(place):
    port, plain = place("project", "theirs.port", ASKS + KNOWS), place("project", "theirs.b", ASKS)
    assert (answers(port.ask), answers(plain.ask)) == (TRUTH, CUDA)


def test_the_vendors_name_as_data_changes_nothing(place):
    source = ASKS + "RUN_TAG = 'musa'\nhalf = torch.device('cuda').type == 'cuda'\n"
    assert answers(place("project", "their_garden", source).ask) == CUDA


@pytest.mark.parametrize("folder", ["project", SITE])
def test_a_module_that_compares_a_device_with_musa_reads_that_spelling(place, folder):
    module = place(folder, "theirs.core", ASKS + "check = lambda x: x.device.type == 'musa'\n")
    assert answers(module.ask) == (True, "12.1", *AS_MUSA, True)


@pytest.fixture(params=["site", "target", "editable"])
def library(request, place, tmp_path, monkeypatch):
    """The module `theirs.core`, installed as Their-Library, and the package's folder."""
    folder = {"site": SITE, "target": "with --target", "editable": "a checkout"}[request.param]
    if request.param == "editable":
        distribution(tmp_path / SITE, "Their-Library", editable=tmp_path / folder)
        monkeypatch.syspath_prepend(tmp_path / SITE)
    else:
        distribution(tmp_path / folder, "Their-Library", ["theirs/core.py"])
    return place(folder, "theirs.core", ASKS), tmp_path / folder / "theirs"


def test_an_installed_package_is_told_cuda_unless_it_is_taken_out(library):
    module, _ = library
    assert answers(module.ask) == CUDA
    assert answers(module.ask, "-theirs") == answers(module.ask, "json,-their_library") == TRUTH


def test_one_musa_path_anywhere_decides_an_installed_package(library):
    module, package = library
    write(package / "deep/down/port.py", KNOWS)
    assert answers(module.ask) == TRUTH
    assert answers(module.ask, "theirs") == answers(module.ask, "Their-Library") == CUDA


def test_a_script_in_an_editable_checkout_is_the_users_own(place, tmp_path, monkeypatch):
    distribution(tmp_path / SITE, "their-project", editable=tmp_path / "a checkout")
    monkeypatch.syspath_prepend(tmp_path / SITE)
    place("a checkout", "theirs.port", ASKS + KNOWS)
    script = runpy.run_path(str(write(tmp_path / "a checkout/train.py", ASKS)))
    with adapter_restarted(TORCHADA_RUN="1"):
        assert script["ask"](torch.ones(1, device="cuda")) == CUDA


@pytest.mark.parametrize(
    ("source", "soname", "expected"),
    [
        ('__attribute__((section(".nv_fatbin"))) char code[1];', "libother.so", TRUTH),
        ("", "libcudart.so.12", TRUTH),
        ('char text[] = "libcudart.so .nv_fatbin";', "libmusart.so", CUDA),
    ],
)
def test_a_package_with_nvidias_binaries_is_told_the_truth(
    place, tmp_path, source, soname, expected
):
    module, needed = place(SITE, "theirs.core", ASKS), tmp_path / "needed.so"
    build = ["cc", "-shared", "-xc", "-", "-xnone", "-Wl,--no-as-needed", "-o"]
    run(*build, needed, f"-Wl,-soname,{soname}", input="")
    run(*build, tmp_path / SITE / "theirs/_ops.abi3.so", needed, input=source)
    assert answers(module.ask) == expected


@pytest.mark.parametrize(
    ("folder", "name", "expected"),
    [
        (SITE, "bitsandbytes.cextension", False),
        (SITE, "vllm.platforms", False),
        (SITE, "sglang.srt.utils", False),
        (SITE, "transformers.training_args", False),
        (SITE, "transformers.quantizers.quantizer_bnb_4bit", True),
        (SITE, "transformers.quantizers.quantizer_bnb_8bit", True),
        (SITE, "accelerate.utils.bnb", True),
        ("project", "kernels", True),
        ("project", "torch_scatter", False),
    ],
)
def test_the_table_of_exceptions(tmp_path, under_run, folder, name, expected):
    write(tmp_path / SITE / "transformers/utils.py", KNOWS)
    write(tmp_path / SITE / "accelerate/state.py", KNOWS)
    path = write(tmp_path / folder / f"{name.replace('.', '/')}.py", "")
    namespace = {"__name__": name, "__file__": str(path), "torch": torch}
    assert eval("torch.cuda.is_available()", namespace) is expected


def test_torch_cannot_be_named():
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="torch"):
        assert torch._utils._get_available_device_type() == "musa"


def test_a_name_that_matches_nothing_draws_one_warning(capsys):
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="lightninq,-Lightning,json"):
        (warning,) = capsys.readouterr().err.splitlines()
    assert "lightninq" in warning and warning.endswith("[unknown-package]")


def test_what_the_standard_library_relays_counts_as_its_owners(place):
    source = """
        import pprint, torch
        def ask():
            executed = eval("t.cuda.is_available()", {"t": torch})
            return executed, pprint.pformat(torch.device("cuda"))
    """
    mine, port = (
        place("project", "their_a", source),
        place("project", "their_b", source + "    is_musa = 1"),
    )
    with adapter_restarted(TORCHADA_RUN="1"):
        assert mine.ask() == (True, "device(type='cuda')")
        assert port.ask() == (False, "device(type='musa')")


@pytest.mark.parametrize(("source", "expected"), [("", True), (KNOWS, False)])
def test_a_pools_thread_works_for_the_main_program(place, monkeypatch, under_run, source, expected):
    monkeypatch.setitem(sys.modules, "__main__", place("project", "their_main", ASKS + source))
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.cuda.is_available).result() is expected


def test_a_plain_import_tells_everyone_the_truth(place):
    assert place("project", "their_script", ASKS).ask(torch.ones(1, device="cuda")) == TRUTH
