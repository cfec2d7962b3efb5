"""Applying patches, undoing them, and failing."""

import ctypes
import importlib
import os
import sys
import warnings

import pytest
import torch

import torchada
from support import write
from torchada import _C, _patch
from torchada._version import version_of
from torchada.patches import registry


def snapshot():
    """Everything that a patch could have changed, down to the code of each function."""
    state = {"slots": _C.redirect_slots(), "loaders": list(torch.serialization._package_registry)}
    state |= {"finders": list(sys.meta_path), "filters": list(warnings.filters)}
    state["environment"] = dict(os.environ)
    names = [name for name in sys.modules if name.split(".")[0] in ("torch", "torch_musa")]
    for module in [ctypes, importlib.machinery, *(sys.modules[name] for name in names)]:
        classes = [value for value in vars(module).values() if type(value) is type]
        for owner in (module, *classes):
            for name, value in vars(owner).items():
                code = value.__code__ if type(value) is type(snapshot) else None
                state[owner, name] = (id(value), id(code))
    return state


def differences(before, after):
    return [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]


@pytest.fixture
def off(monkeypatch):
    torchada.undo_patches()
    with monkeypatch.context() as context:
        context.setattr(registry, "PATCHES", list(registry.PATCHES))
        yield
        torchada.undo_patches()
    torchada.apply_patches()


def test_undoing_puts_everything_back(off):
    before = snapshot()
    torchada.apply_patches()
    assert len(differences(before, snapshot())) > 50
    torchada.undo_patches()
    assert differences(before, snapshot()) == []
    assert {patch.state for patch in torchada.list_patches()} == {"off"}
    assert not torchada.is_patched()


def test_applying_twice_changes_nothing():
    before = snapshot()
    torchada.apply_patches()
    assert differences(before, snapshot()) == []


def test_a_patch_that_fails_leaves_nothing_applied(off):
    @registry.patch("broken", "Fails half way.")
    def broken(changes):
        changes.set(torch.cuda, "half_done", True)
        raise ValueError("no such thing")

    before = snapshot()
    with pytest.raises(torchada.TorchadaError, match="'broken' failed: no such thing"):
        torchada.apply_patches()
    assert differences(before, snapshot()) == []
    assert not torchada.is_patched()
    assert [p.name for p in torchada.list_patches() if p.state != "off"] == ["broken"]


def test_a_redirect_that_has_no_effect_fails_its_self_check(off, monkeypatch):
    with monkeypatch.context() as context:
        context.setattr(_C, "redirect_install", lambda *arguments: None)
        with pytest.raises(torchada.TorchadaError, match="does not go through the redirect"):
            torchada.apply_patches()


@pytest.mark.parametrize(
    ("below", "state"), [("2.13.0", "not needed"), ("2.13.0.post1", "applied")]
)
def test_a_gate_compares_the_release(off, below, state):
    registry.patch("gated", "For old releases.", below=below)(lambda changes: None)
    torchada.apply_patches()
    assert torchada.list_patches()[-1].state == state


def test_patches_wait_for_their_module_and_a_late_failure_only_warns(off, tmp_path, monkeypatch):
    write(tmp_path / "late_module.py", "value = 1")
    monkeypatch.syspath_prepend(tmp_path)

    @registry.patch("sound", "Waits.", after="late_module")
    def sound(changes):
        changes.set(sys.modules["late_module"], "value", 2)

    registry.patch("unsound", "Waits and fails.", after="late_module")(lambda changes: 1 / 0)
    torchada.apply_patches()
    assert [patch.state for patch in torchada.list_patches()[-2:]] == ["waiting", "waiting"]
    with pytest.warns(UserWarning, match="'unsound' failed"):
        module = importlib.import_module("late_module")
    del sys.modules["late_module"]
    assert [patch.state for patch in torchada.list_patches()[-2:]] == ["applied", "failed"]
    assert module.value == 2
    assert type(module.__loader__) is importlib.machinery.SourceFileLoader


def test_other_projects_can_add_patches(off):
    ran = []
    torchada.apply_patches()
    _patch.patch_function(_patch.requires_import("json")(lambda: ran.append("present")))
    _patch.patch_function(_patch.requires_import("no_such_module")(lambda: ran.append("absent")))
    assert ran == ["present"]


def test_versions_compare_as_pep_440_says():
    assert version_of("2.11.0.post1+musa5") < "2.11.0.post2" < version_of("2.11.0.post10")
    assert version_of("2.7.1+abc") == "2.7.1"
    assert hash(version_of("2.7")) == hash(version_of("2.7.0"))
    for unknown in (None, "nightly", object()):
        assert not version_of(unknown).is_known
        assert version_of(unknown) < "0.1"
    assert version_of(torch.musa).raw == torch.musa.__version__
