"""Who is told "this is CUDA" under `torchada run`."""

import concurrent.futures
import importlib
import json
import runpy
import sys
import zipfile

import pytest
import torch

from support import TORCHADA, adapter_restarted, run, write

ASKS = """
import torch
def ask(x):
    texts = x.device.type, str(x.device), f"{x.device!r}", "{}".format(x.device), x.type()
    return torch.cuda.is_available(), torch.version.cuda, *texts, x.is_cuda
"""
AS_CUDA = ("cuda", "cuda:0", "device(type='cuda', index=0)", "cuda:0", "torch.cuda.FloatTensor")
AS_MUSA = tuple(text.replace("cuda", "musa") for text in AS_CUDA)
CUDA = (True, "12.1", *AS_CUDA, True)
NO_CUDA = (False, None, *AS_MUSA, True)
SPELLS_MUSA = (True, "12.1", *AS_MUSA, True)
FAT_BINARY = '__attribute__((section(".nv_fatbin"))) char code[1];'
KNOWS = "import torchada\nON_CARD = hasattr(torch, 'musa')\n"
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
    assert answers(module.ask, "none") == NO_CUDA


def test_your_files_are_decided_one_by_one(place):
    port, plain = place("project", "theirs.port", ASKS + KNOWS), place("project", "theirs.b", ASKS)
    assert (answers(port.ask), answers(plain.ask)) == (NO_CUDA, CUDA)


@pytest.mark.parametrize(
    "words",
    [
        "RUN_TAG = 'musa'\nhalf = torch.device('cuda').type == 'cuda'",
        "classes = dict(musa=2)",
        "MUSA_ACUMINATA = 3",
        "on_card = hasattr(torch, 'musa') and torch.musa.is_available()",
        "is_gpu = lambda x: x.device.type in ('cuda', 'musa')",
    ],
)
@pytest.mark.parametrize("folder", ["project", SITE])
def test_naming_musa_changes_nothing(place, folder, words):
    assert answers(place(folder, "their_garden", ASKS + words).ask) == CUDA


@pytest.mark.parametrize(
    "words", ["import torch_musa", "check = lambda x: x.device.type == 'musa'"]
)
@pytest.mark.parametrize("folder", ["project", SITE])
def test_a_module_that_expects_musa_reads_that_spelling_and_finds_the_card(place, folder, words):
    assert answers(place(folder, "theirs.core", ASKS + words).ask) == SPELLS_MUSA


@pytest.mark.parametrize("start", ["", "import torch_musa\n"])
def test_each_function_reads_the_spelling_that_it_compares_with(place, start):
    source = """
def for_nvidia(x):
    return x.device.type == "cuda"

def for_musa(x):
    kind = x.device.type
    return kind == "musa" and all(each.device.type == kind for each in [x])

def ask(x):
    return for_nvidia(x), for_musa(x)
"""
    assert answers(place("project", "theirs", start + source).ask) == (True, True)


def test_a_file_that_imports_torchada_and_cannot_find_the_card_is_told_at_once(place, capsys):
    stranded = place("project", "their_stranded", f"import torchada{ASKS}")
    assert (
        answers(stranded.ask)
        == answers(place("project", "their_port", ASKS + KNOWS).ask)
        == NO_CUDA
    )
    (warning,) = capsys.readouterr().err.splitlines()
    assert "--as-cuda their_stranded" in warning and warning.endswith("[no-way-to-card]")
    assert answers(stranded.ask, "their_stranded") == SPELLS_MUSA


def test_code_in_a_zip_is_read(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "theirs.zip", "w") as archive:
        archive.writestr("their_zipped.py", f"import torch_musa{ASKS}")
    monkeypatch.syspath_prepend(tmp_path / "theirs.zip")
    assert answers(importlib.import_module("their_zipped").ask) == SPELLS_MUSA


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
    assert answers(module.ask, "-theirs") == answers(module.ask, "json,-their_library") == NO_CUDA


def test_the_other_files_of_a_package_change_nothing(library):
    module, package = library
    write(package / "deep/down/port.py", KNOWS)
    run("cc", "-shared", "-xc", "-", "-o", package / "_optional.so", input=FAT_BINARY)
    assert answers(module.ask) == CUDA


def test_a_script_in_an_editable_checkout_is_the_users_own(place, tmp_path, monkeypatch):
    distribution(tmp_path / SITE, "their-project", editable=tmp_path / "a checkout")
    monkeypatch.syspath_prepend(tmp_path / SITE)
    place("a checkout", "theirs.port", ASKS + KNOWS)
    script = runpy.run_path(str(write(tmp_path / "a checkout/train.py", ASKS)))
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="-their-project"):
        assert script["ask"](torch.ones(1, device="cuda")) == CUDA


@pytest.mark.parametrize(
    ("folder", "name", "available", "release"),
    [
        (SITE, "bitsandbytes.cextension", False, None),
        (SITE, "triton.backends.nvidia.driver", False, None),
        (SITE, "vllm.platforms", False, None),
        (SITE, "vllm_musa.platform", False, None),
        (SITE, "vllm_omni.platforms", False, None),
        ("a checkout", "sglang.srt.utils", False, None),
        (SITE, "sgl_kernel.load_utils", False, None),
        (SITE, "kernels.utils", False, None),
        ("project", "kernels", True, "12.1"),
        (SITE, "transformers.utils.import_utils", True, "12.1"),
        (SITE, "torchvision.extension", True, None),
        ("project", "torch_scatter", True, None),
        (SITE, "torch_sparse", True, None),
    ],
)
def test_the_table_of_packages(tmp_path, under_run, folder, name, available, release):
    path = write(tmp_path / folder / f"{name.replace('.', '/')}.py", "")
    namespace = {"__name__": name, "__file__": str(path), "torch": torch}
    asks = "torch.cuda.is_available(), torch.version.cuda, torch.device('cuda').type"
    assert eval(asks, namespace) == (available, release, "cuda" if available else "musa")


def test_a_users_row_changes_the_answer(tmp_path):
    rows = "[tool.torchada.packages]\ntheirs.cuda-available = false\nvllm.cuda-available = true\n"
    write(tmp_path / "pyproject.toml", rows)
    for name in ("theirs", "vllm"):
        write(tmp_path / f"{name}.py", "import torch\nprint(torch.cuda.is_available())")
    result = run(TORCHADA, "run", "--sim", "python", "-c", "import theirs, vllm", cwd=tmp_path)
    assert result.stdout.split() == ["False", "True"]


def test_torch_cannot_be_named():
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="torch"):
        assert torch._utils._get_available_device_type() == "musa"


def test_a_name_that_matches_nothing_draws_one_warning(capsys):
    with adapter_restarted(TORCHADA_RUN="1", TORCHADA_AS_CUDA="lightninq,-PyTest,json"):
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
        place("project", "their_b", source + "    import torchada; is_musa = 1"),
    )
    with adapter_restarted(TORCHADA_RUN="1"):
        assert mine.ask() == (True, "device(type='cuda')")
        assert port.ask() == (False, "device(type='musa')")


@pytest.mark.parametrize(("source", "expected"), [("", True), (KNOWS, False)])
def test_a_pools_thread_works_for_the_main_program(place, monkeypatch, under_run, source, expected):
    monkeypatch.setitem(sys.modules, "__main__", place("project", "their_main", ASKS + source))
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.cuda.is_available).result() is expected


def test_a_plain_import_tells_nobody_cuda(place):
    assert place("project", "their_script", ASKS).ask(torch.ones(1, device="cuda")) == NO_CUDA
