"""Compiling the glue, the simulator's variables, and a clean exit."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support import ROOT, SIM, python, run, write
from torch_musa._sim import cache, glue


def test_four_processes_build_an_entry_once(tmp_path):
    code = textwrap.dedent(
        f"""
        import runpy, time
        def build(path):
            print("built", flush=True)
            path.write_text("half")
            time.sleep(0.3)
            path.write_text("whole")
        print(runpy.run_path({cache.__file__!r})["build_once"]("entry", build).read_text())
        """
    )
    options = {"env": {"TORCHADA_CACHE_DIR": str(tmp_path)}, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", code], **options) for _ in range(4)]
    words = [word for process in processes for word in process.communicate()[0].split()]
    assert sorted(words) == [b"built", *[b"whole"] * 4]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHADA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    return tmp_path


def test_a_missing_compiler_is_a_clear_error(empty_cache, monkeypatch):
    monkeypatch.setenv("PATH", str(empty_cache))
    with pytest.raises(RuntimeError, match=r"needs a C\+\+20 compiler.*none is on PATH"):
        glue.load()
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(RuntimeError, match="CXX names 'no-such-compiler'"):
        glue.load()


def test_a_failed_compile_says_why_and_leaves_nothing(empty_cache, monkeypatch, capsys):
    monkeypatch.setenv("CXX", "c++ --no-such-option")
    with pytest.raises(RuntimeError, match=r"(?s)did not compile.*error.*no-such-option"):
        glue.load()
    assert "compiling the simulated card" in capsys.readouterr().err
    assert [path.suffix for path in (empty_cache / "sim").iterdir()] == [".lock"]


def test_a_library_that_was_cut_short_is_compiled_again(monkeypatch, tmp_path):
    name = f"sim/glue-{glue._fingerprint()}.so"
    whole = (cache.cache_dir() / name).read_bytes()
    monkeypatch.setenv("TORCHADA_CACHE_DIR", str(tmp_path))
    write(tmp_path / name, "").write_bytes(whole[: len(whole) // 2])
    monkeypatch.setattr(glue, "_compile", lambda output: output.write_bytes(whole))
    monkeypatch.setattr(glue.ctypes, "CDLL", lambda path: None)
    glue.load()
    assert (tmp_path / name).read_bytes() == whole


def test_the_glue_is_compiled_again_when_any_header_that_it_reads_changes(monkeypatch, tmp_path):
    sdk = shutil.copytree(glue.SDK / "include", tmp_path / "include").parent
    monkeypatch.setattr(glue, "SDK", sdk)
    keys = {glue._fingerprint()}
    for name in ("musa_graph_api.h", "sim/command.h"):
        with (sdk / "include" / name).open("a") as header:
            header.write("\n")
        keys.add(glue._fingerprint())
    assert len(keys) == 3


def test_the_allocators_variables_an_s4000_and_an_exit_with_a_live_graph():
    code = """
        import torch
        card, x = torch.musa.get_device_properties(), torch.ones(1, device="musa")
        assert (card.major, card.minor, card.warp_size) == (2, 2, 128)
        assert torch.musa.get_per_process_memory_fraction() == 0.5
        assert torch.backends.musa.matmul.allow_tf32
        torch.empty(1 << 20, device="musa")
        assert torch.musa.memory_reserved() == 512
        torch.graph = torch.musa.MUSAGraph()
        with torch.musa.graph(torch.graph):
            torch.musa._sleep(1)
    """
    env = {
        "TORCHADA_SIM_CARD": "S4000",
        "PYTORCH_ALLOC_CONF": "per_process_memory_fraction:0.5",
        "PYTORCH_NO_MUSA_MEMORY_CACHING": "1",
        "TORCH_ALLOW_TF32_MUBLAS_OVERRIDE": "1",
    }
    assert python(code, env=SIM | env).stderr == ""


def test_a_cache_that_cannot_be_written_is_a_clear_error(empty_cache):
    (empty_cache / "sim").write_text("a file in the way")
    with pytest.raises(RuntimeError, match="set TORCHADA_CACHE_DIR"):
        cache.build_once("entry", Path.touch)


@pytest.mark.parametrize(
    "variable", ["TORCHADA_SIM", "TORCHADA_SIM_VERSION", "TORCHADA_SIM_MEMORY"]
)
def test_junk_in_a_variable_is_named(variable):
    result = python("import torchada", env=SIM | {variable: "lots"}, check=False)
    assert result.returncode == 1
    assert f"{variable} must be" in result.stderr


def test_a_script_that_ends_right_after_backward_exits_cleanly():
    result = run(sys.executable, ROOT / "tools/exit_stress.py", "--runs", "2")
    assert "2 of 2" in result.stdout
