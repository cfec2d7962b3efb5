"""How torch_musa's releases differ. test_other_settings.py runs this on the older ones."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
import torch

import torch_musa
from support import ROOT
from torch_musa._sim import settings
from torchada._version import version_of

RELEASE = version_of(torch_musa)
POST2 = "2.11.0.post2"
FOLDER = Path(torch_musa.__file__).parent


@pytest.mark.parametrize(
    ("path", "first", "gone"),
    [
        ("torch.backends.musa", "2.9.1", None),
        ("torch.musa.MUSAGraph.register_generator_state", "2.9.1.post1", None),
        ("torch.musa.get_device_properties(0).warp_size", POST2, None),
        ("torch.musa.get_device_properties(0).uuid.bytes", POST2, None),
        ("torch.musa.set_sync_debug_mode", POST2, None),
        ("torch.ones(1).musa().__cuda_array_interface__", "2.13.0", None),
        ("torch.musa._record_memory_history", "2.7.1", "2.9.1.post1"),
        ("torch.musa.MemPoolContext", "2.7.1", POST2),
        ("torch.Tensor.orig_to", "2.7.1", POST2),
    ],
)
def test_a_name_comes_and_goes(path, first, gone):
    if first <= RELEASE and not (gone and gone <= RELEASE):
        assert eval(path)
    else:
        pytest.raises(AttributeError, eval, path, globals())


def test_old_quirks_end_with_post2():
    torch.ones(1, device="musa")
    assert torch.musa._initialized == (RELEASE >= POST2)
    assert (torch.float32 in torch.musa.get_amp_supported_dtype()) == (RELEASE >= POST2)
    if RELEASE < POST2:
        with pytest.raises(ValueError, match="uninitialized parameter"):
            torch.nn.LazyLinear(2).to("musa")


def test_dlpack_names_the_device_from_2_13():
    x = torch.arange(3.0, device="musa:1")
    assert torch.from_dlpack(torch.utils.dlpack.to_dlpack(x)).data_ptr() == x.data_ptr()
    if RELEASE >= "2.13.0":
        assert x.__dlpack_device__() == (12, 1)
        assert torch.from_dlpack(x).device == x.device
    else:
        pytest.raises(ValueError, torch.from_dlpack, x)


def test_the_switches_for_tf32_take_only_a_bool():
    switches = [torch.backends.mudnn, *([torch.backends.musa.matmul] if RELEASE >= "2.9.1" else [])]
    for switch in switches:
        with pytest.raises(RuntimeError, match="expects a bool"):
            switch.allow_tf32 = 1
    with torch.backends.mudnn.flags(allow_tf32=False):
        assert not torch.backends.mudnn.allow_tf32


def test_the_builder_passes_the_macros_of_the_versions_file():
    file = FOLDER / "share/musa_versions.json"
    macros = dict(torch_musa.utils.MUSAExtension("e", []).define_macros)
    assert file.exists() == bool(macros) == (RELEASE >= "2.9.1")
    if macros:
        assert int(macros["REAL_MUSA_VERSION"]) == json.loads(file.read_text())["REAL_MUSA_VERSION"]


def test_the_stable_abis_streams_are_behind_use_musa_from_2_11():
    folders = [f"-I{path}" for path in torch_musa.utils.musa_extension.include_paths()]
    source = b"#include <torch/csrc/inductor/aoti_torch/c/shim.h>"
    for options, declared in ([], RELEASE < "2.11.0"), (["-DUSE_MUSA"], True):
        text = subprocess.check_output(
            ["c++", "-E", "-xc++", "-", *folders, *options], input=source
        )
        assert (b"aoti_torch_get_current_musa_stream" in text) == declared


def test_the_libraries_are_the_real_ones():
    assert sorted(path.name for path in (FOLDER / "lib").iterdir()) == [
        "libmusa_kernels.so",
        "libmusa_python.so",
    ]


def test_the_allocators_keys_are_checked():
    text = "max_split_size_mb:64, roundup_power2_divisions:[256:1,>:4]"
    assert settings.apply(text)["roundup_power2_divisions"] == "[256:1,>:4]"
    with pytest.raises(ValueError if RELEASE >= POST2 else RuntimeError, match="Unrecognized"):
        torch.musa.memory._set_allocator_settings("speed:11")
    if RELEASE >= POST2:
        pytest.raises(ValueError, settings.apply, "release_lock_on_cudamalloc:True")
    pytest.raises((ValueError, RuntimeError), settings.apply, "backend:cudaMallocAsync")
    settings.apply("")


def test_an_operator_that_the_release_lacks_is_refused():
    x = torch.ones(1, 1, 3, 3, device="musa")
    with pytest.raises(NotImplementedError, match="'musa' backend"):
        torch.ops.aten.slow_conv_dilated2d(x, x, [3, 3])
    if RELEASE >= "2.9.1":
        assert torch.logcumsumexp(x, 0).allclose(x)
    else:
        pytest.raises(NotImplementedError, torch.logcumsumexp, x, 0)


def test_it_has_exactly_the_operators_of_the_release():
    key = ROOT / "tests/facts/operators.tsv"
    column = "in_latest" if RELEASE >= "2.9.1" else "in_2.7.1"
    rows = list(csv.DictReader(key.read_text().splitlines(), delimiter="\t"))
    # Each release of torch has gained and lost a few.
    defined = set(torch._C._dispatch_get_all_op_names())
    rows = [row for row in rows if f"aten::{row['overload']}" in defined]
    assert len(rows) > 500
    has = torch._C._dispatch_has_kernel_for_dispatch_key
    ours = {row["overload"] for row in rows if has(f"aten::{row['overload']}", "PrivateUse1")}
    assert ours == {row["overload"] for row in rows if row[column] == "yes"}
