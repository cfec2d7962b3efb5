"""Compiling the glue, the simulator's variables, and a clean exit."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support import ROOT, SIM, python, run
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
