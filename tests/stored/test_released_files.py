"""Each folder here is named for a release, and holds what that release read or wrote."""

import json
import sys
from pathlib import Path

import pytest

from support import SIM, TORCHADA, python, run

RELEASES = [path.parent for path in Path(__file__).parent.glob("*/checkpoint.pt")]
CARD_IN_CHECKPOINT = {"e8aec53": b"musa:1", "5b92869": b"cuda:1"}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request):
    return request.param


def test_a_checkpoint_opens_whole(stored):
    assert CARD_IN_CHECKPOINT[stored.name] in (stored / "checkpoint.pt").read_bytes()
    code = """
        import torch, torchada
        state = torch.load("checkpoint.pt")
        assert state["weight"].tolist() == [[0, 1, 2], [3, 4, 5]] and state["weight"].is_cuda
        assert state["half"].dtype == torch.bfloat16 and state["half"].tolist() == [1, 1]
        assert state["half"].device == state["device"] == torch.device("cuda:1")
        assert state["step"] == 7 and len(state) == 4
    """
    for launcher in ("0", "1"):
        python(code, cwd=stored, env=SIM | {"TORCHADA_RUN": launcher})


@pytest.mark.parametrize("launcher", ["0", "1"])
def test_an_exported_program_that_names_musa_runs(launcher):
    path = Path(__file__).parent / "5b92869/program.pt2"
    assert b'"type": "musa"' in path.read_bytes()
    code = f"""
        import torch, torchada
        y = torch.export.load({str(path)!r}).module()(torch.ones(1, 2, device="cuda"))
        print(y.tolist(), y.dtype, y.is_cuda)
    """
    result = python(code, env=SIM | {"TORCHADA_RUN": launcher})
    assert result.stdout == "[[3.0, 5.0]] torch.float16 True\n"


def test_a_rule_file_gives_the_same_text(stored):
    source = (stored / "source.txt").read_text()
    result = run(TORCHADA, "port", "--rules", stored / "my.rules", "-", input=source)
    assert result.stdout == (stored / "ported.txt").read_text()


def test_a_recipe_gives_the_same_tables(stored, tmp_path):
    def tables(folder):
        """The links are the names by which vLLM finds the same tables."""
        paths = [path for path in folder.glob("configs/*/*.json") if not path.is_symlink()]
        return {path.relative_to(folder): json.loads(path.read_text()) for path in paths}

    options = "--config", stored / "recipe.json", "--materialize"
    run(
        sys.executable, "-m", "torchada.moe.tune", *options, env={"SGLANG_MOE_CONFIG_DIR": tmp_path}
    )
    assert len(tables(tmp_path)) == 2 and tables(tmp_path) == tables(stored / "tables")


def test_the_kernel_takes_its_settings_from_a_tuned_table():
    folder = Path(__file__).parent / "5b92869/tuned"
    code = """
        import json
        from torchada.moe.config import try_get_optimal_moe_config
        print(json.dumps(try_get_optimal_moe_config((2, 64, 32), (2, 32, 32), 1, None, M=8)))
    """
    # It was tuned in Triton's interpreter, and is filed under that name.
    result = python(code, env={"SGLANG_MOE_CONFIG_DIR": folder, "TRITON_INTERPRET": "1"})
    (table,) = folder.glob("configs/*/*.json")
    assert json.loads(result.stdout) == json.loads(table.read_text())["8"]


def test_settings_of_check_that_name_every_finding_still_hold(cli, files):
    settings = (Path(__file__).parent / "5b92869/check.toml").read_text()
    sources = dict.fromkeys(["a.py", "export/b.py", "third_party/c.py"], "import cupy\n")
    files({"pyproject.toml": settings, **sources})
    said = cli("check", ".", status=1).stdout.decode()
    assert "a.py" in said and "b.py" not in said and "c.py" not in said
