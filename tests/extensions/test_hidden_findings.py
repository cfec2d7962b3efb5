"""What a build tool hides, the launcher says."""

import sys

import pytest

from support import SIM, python

TRAP = 'void f() { asm("wgmma.fence.sync.aligned;"); }\n'
HIDDEN = "subprocess.run(['nvcc', '-w', '-c', 'k.cu'], capture_output=True, check=True)"
QUIETLY = "nvcc -c k.cu >/dev/null 2>&1"


@pytest.mark.parametrize(
    "command",
    [
        ["make", "-s"],
        ["sh", "-c", f"{QUIETLY}; {QUIETLY}"],
        [sys.executable, "-c", f"import subprocess; {HIDDEN}"],
        ["--report=report.txt", sys.executable, "-c", f"import subprocess; {HIDDEN}"],
    ],
)
def test_a_trap_is_listed_once_at_the_end(launch, fake_mcc, files, command):
    files({"k.cu": f"__cluster_dims__;\n{TRAP}", "Makefile": f"k.o:\n\t{QUIETLY}\n"})
    heading, finding = launch(*command, env=fake_mcc).stderr.splitlines()
    assert heading.endswith("[build-findings]")
    assert finding.startswith("  k.cu:2:12: 'wgmma") and finding.endswith("[ptx]")


def test_a_header_is_listed_once_by_whatever_way_it_is_reached(launch, fake_mcc, files, tmp_path):
    files({"t.cuh": TRAP, "a.cu": '#include "t.cuh"', "more/b.cu": '#include "../t.cuh"'})
    sources = tmp_path / "a.cu", tmp_path / "more/b.cu"
    result = launch("sh", "-c", 'nvcc -w -c "$@"', "sh", *sources, env=fake_mcc)
    assert result.stderr.count("t.cuh") == 1


def test_a_long_list_is_cut_and_the_status_stays(launch, fake_mcc, files):
    files({"k.cu": TRAP * 8})
    result = launch("sh", "-c", f"{QUIETLY}; exit 7", env=fake_mcc, check=False)
    assert result.returncode == 7
    assert result.stderr.count("k.cu") == 5 and "and 3 more" in result.stderr


def test_the_driver_shows_twenty_warnings_of_a_kind(nvcc, fake_mcc, files):
    files({"k.cu": f"{TRAP * 30}__cluster_dims__;\n"})
    said = nvcc("-c", "k.cu", env=fake_mcc).stderr
    assert said.count("becomes a trap [ptx]") == 20 and said.count("lists the rest [ptx]") == 1
    assert "[no-counterpart]" in said


def test_a_build_with_nothing_to_fear_gets_no_list(launch, fake_mcc, files):
    files({"k.cu": f"#if __CUDA_ARCH__ >= 900\n{TRAP}#endif\n"})
    assert launch("sh", "-c", QUIETLY, env=fake_mcc).stderr == ""


def test_sglangs_build_says_them_at_once_after_a_plain_import(package, fake_mcc, files, tmp_path):
    builder = f"import subprocess\ndef build(*, spec):\n    {HIDDEN}\n    return spec\n"
    files({"k.cu": TRAP, "sglang/kernels/jit/utils/compile/ninja.py": builder})
    script = f"""
        import os, torchada
        from sglang.kernels.jit.utils.compile import ninja
        os.environ["PATH"] = "{package}/toolkit/bin:" + os.environ["PATH"]
        assert ninja.build(spec=5) == 5
        open("k.cu", "w").close()
        ninja.build(spec=6)
        os._exit(0)
    """
    assert python(script, env=SIM | fake_mcc, cwd=tmp_path).stderr.count("k.cu:1:12:") == 1
