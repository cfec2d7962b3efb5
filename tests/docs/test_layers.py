"""The arrows in docs/architecture.md point one way."""

import graphlib
import re

from support import ROOT

FRONTS = {"binding", "cli"}


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".py")]


def folders_used_by(folder):
    text = "".join(path.read_text() for path in sources(f"src/{folder}"))
    return set(re.findall(r'^#include "(\w+)/', text, re.MULTILINE)) - {folder}


def files_that_match(pattern, *folders):
    paths = [path for folder in folders for path in sources(folder)]
    return {str(path.relative_to(ROOT)) for path in paths if re.search(pattern, path.read_text())}


def test_the_core_has_no_cycle_and_never_uses_a_front_end():
    uses = {path.name: folders_used_by(path.name) for path in (ROOT / "src").iterdir()}
    assert "base" in uses["port"]
    assert {name for name, used in uses.items() if used & FRONTS} == set()
    assert set(graphlib.TopologicalSorter(uses).static_order()) == set(uses)


def test_only_the_binding_knows_python():
    assert files_that_match(r"#include [<\"]Python\.h", "src", "sim") == {"src/binding/binding.h"}


def test_only_start_up_and_doctor_know_the_simulator():
    assert files_that_match(r"TORCHADA_SIM|\b_sim\b|ada_wants_simulator", "src", "python") == {
        "python/_torchada_boot.py",
        "python/_torchada_doctor.py",
        "python/torchada/_platform.py",
        "src/cli/doctor.c",
        "src/cli/nvcc.c",
        "src/cli/run.c",
        "src/driver/environment.c",
        "src/driver/environment.h",
        "src/driver/nvcc/main.c",
    }


def test_the_simulator_does_not_use_the_adapter():
    assert files_that_match(r"(?m)^\s*(import|from) _?torchada", "sim") == set()
