"""Ours beside the vendor's package."""

import itertools
import json
import sys
import types
import zipfile
from pathlib import Path

import pytest
import torch

from support import FETCHED, python
from torchada.moe import folders, recipes, router


@pytest.fixture(scope="module")
def vendor():
    (path,) = FETCHED.glob("wheels/torchada-0.1.103-*.whl")
    with zipfile.ZipFile(path) as wheel:
        yield zipfile.Path(wheel, "torchada/triton/")


def in_order(path):
    return json.loads(path.read_text(), object_pairs_hook=list)


def test_materialize_gives_every_published_row_with_no_card_and_no_triton(vendor, base, tmp_path):
    code = """
        import runpy, sys
        sys.modules.update(triton=None, transformers=None, tqdm=None)
        sys.argv[1:] = ["--materialize"]
        runpy.run_module("torchada.triton.autotune.fused_moe.tune_moe", run_name="__main__")
    """
    written = map(Path, python(code, cwd=tmp_path).stdout.splitlines())
    ours = {str(path.relative_to(base)): in_order(path) for path in written}
    later = [ours.pop(name) for name in sorted(ours) if "/E=768,N=1280," in name]
    assert [dict(dict(table)["45012"])["BLOCK_SIZE_K"] for table in later] == [32, 64]
    published = (vendor / "autotune/fused_moe/configs/triton_3_2_0").iterdir()
    assert ours == {f"configs/triton_3_2_0/{path.name}": in_order(path) for path in published}
    assert (len(ours), sum(map(len, ours.values()))) == (101, 1809)


def test_every_shipped_row_is_credited_to_a_real_card():
    for table in recipes.read(folders.SHIPPED_RECIPE).tables:
        assert table.card == "MTT S5000"
        assert all("Moore Threads" in row.source for row in table.rows.values())


def test_the_example_recipe_changes_no_published_row(vendor, tuner):
    tuner("--materialize", "--config", folders.SHIPPED_RECIPE)
    example = Path(folders.SHIPPED_RECIPE).parents[1] / "triton/autotune/fused_moe/ci/shapes.json"
    path = Path(tuner("--materialize", "--merge-configs", "--config", example).out.strip())
    published = vendor / "autotune/fused_moe/configs/triton_3_2_0" / path.name
    assert in_order(path) == in_order(published)


def test_routing_agrees(vendor, monkeypatch):
    theirs = types.ModuleType("vendor_router")
    monkeypatch.setitem(sys.modules, theirs.__name__, theirs)
    exec((vendor / "runtime/fused_moe/router.py").read_text(), vars(theirs))
    torch.manual_seed(0)
    logits = torch.randn(50, 16)
    groups = {"use_grouped_topk": True, "num_expert_group": 4, "topk_group": 2}
    scaled = {"routed_scaling_factor": 2.5, "apply_routed_scaling_factor_on_output": True}
    shared = {"num_fused_shared_experts": 2, "routed_scaling_factor": 2.5}
    kinds = {}, {"scoring_func": "sigmoid"}, shared, groups, groups | scaled

    for kind, bias, renormalize in itertools.product(kinds, (None, torch.rand(16)), (True, False)):
        results = []
        for module in router, theirs:
            config = module.TopKConfig(5, renormalize=renormalize, correction_bias=bias, **kind)
            weights, ids, _ = module.select_experts(logits, logits, config)
            results.append((torch.zeros(50, 18).scatter(1, ids.long(), weights), ids[:0]))
        torch.testing.assert_close(*results)
