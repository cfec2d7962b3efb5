"""The RoPE kernel, compiled by the simulator's mcc, against complex multiplication."""

import importlib
import sys
from unittest import mock

import pytest
import torch

import torchada
from support import SIM, python, write
from torch_musa._sim import launches

ROWS = 50


def cache_of(width, dtype=torch.float32):
    angles = torch.arange(ROWS)[:, None] * 100 ** -(torch.arange(0, width, 2) / width)
    return torch.cat([angles.cos(), angles.sin()], 1).to("cuda", dtype)


def inputs(tokens=5, heads=(4, 2), width=8, dtype=torch.float32):
    torch.manual_seed(0)
    query, key = (torch.randn(tokens, count, width, device="cuda").to(dtype) for count in heads)
    positions = torch.randint(ROWS, (tokens,), device="cuda")
    return {"query": query, "key": key, "cos_sin_cache": cache_of(width), "positions": positions}


def reference(query, key, cos_sin_cache, positions, is_neox):
    turns = torch.complex(*cos_sin_cache[positions].cpu().double().chunk(2, -1))[:, None]

    def rotated(x):
        wide = x.cpu().double()
        z = turns * torch.complex(
            *(wide.chunk(2, -1) if is_neox else (wide[..., ::2], wide[..., 1::2]))
        )
        return torch.stack([z.real, z.imag], -2 if is_neox else -1).flatten(-2).to(x)

    return rotated(query), rotated(key)


def check(given, is_neox=True, rope=torchada.apply_rope_inplace):
    expected = reference(**given, is_neox=is_neox)
    assert rope(*given.values(), is_neox=is_neox) is None
    torch.testing.assert_close((given["query"], given["key"]), expected)


def test_the_first_call_may_be_a_compiled_one():
    check(
        inputs(),
        rope=torch.compile(torchada.apply_rope_inplace, fullgraph=True, backend="aot_eager"),
    )


@pytest.mark.parametrize("is_neox", [True, False])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("width", [2, 6, 128, 520])
def test_it_matches_the_reference_in_one_launch(is_neox, dtype, width):
    before = launches.count()
    check(inputs(heads=(9, 2), width=width, dtype=dtype), is_neox)
    assert launches.count() == before + 1


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_each_tensor_has_its_own_type(dtype):
    given = inputs()
    given |= {"key": given["key"].to(dtype), "positions": given["positions"].int()}
    check(given | {"cos_sin_cache": cache_of(8, dtype)})


@pytest.mark.parametrize(
    "sizes", [{"tokens": 0}, {"heads": (3, 0)}, {"tokens": 65540, "heads": (1, 0), "width": 2}]
)
def test_the_smallest_and_the_longest_batches(sizes):
    check(inputs(**sizes))


@pytest.mark.parametrize("is_neox", [True, False])
def test_views_of_a_fused_projection_change_nothing_else(is_neox):
    fused = torch.randn(5, 8, 12, device="cuda")
    before = fused.clone()
    check(inputs() | {"query": fused[:, :4, :8], "key": fused[:, 4:6, :8]}, is_neox)
    assert fused[:, 6:].equal(before[:, 6:]) and fused[..., 8:].equal(before[..., 8:])


def test_it_runs_on_its_tensors_card_and_in_inference_mode():
    with torch.inference_mode():
        check({name: tensor.to("cuda:1") for name, tensor in inputs().items()})
    assert torch.cuda.current_device() == 0


def test_a_replay_reads_the_positions_of_the_moment(capture):
    given = inputs()
    graph, _ = capture(lambda: torchada.apply_rope_inplace(**given, is_neox=False, rope_dim=8))
    given["positions"].copy_(torch.arange(5))
    expected = reference(**inputs() | {"positions": given["positions"]}, is_neox=False)
    graph.replay()
    torch.testing.assert_close((given["query"], given["key"]), expected)


def test_a_position_outside_the_cache_gives_nan():
    given = inputs() | {"positions": torch.tensor([0, -1, ROWS - 1, ROWS, 2**62], device="cuda")}
    torchada.apply_rope_inplace(**given, is_neox=True)
    for name in ("query", "key"):
        assert given[name].isnan().flatten(1).float().mean(1).tolist() == [0, 1, 0, 1, 1]


def test_autograd_learns_that_a_saved_tensor_has_changed():
    given = inputs()
    loss = (torch.ones(1, device="cuda", requires_grad=True) * given["key"]).sum()
    check(given)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("query", lambda x: x.flatten(1), r"query must be \[5, heads, 8\] .* not \[5, 32\]"),
        ("key", lambda x: x[1:], r"key must be \[5, heads, 8\] .* not \[4, 2, 8\]"),
        ("key", lambda x: x.repeat(1, 1, 2), r"not \[5, 2, 16\]"),
        ("key", lambda x: x.repeat(1, 1, 2)[..., ::2], "of key must have stride 1, not 2"),
        ("key", lambda x: x[:1].expand(5, -1, -1), "elements of key share memory"),
        ("key", lambda x: x.double(), "key must be float16, bfloat16 or float32, not Double"),
        ("key", lambda x: x.to("cuda:1"), "one device, not on musa:0, musa:1"),
        ("query", lambda x: x.cpu(), "one device, not on cpu"),
        ("cos_sin_cache", lambda x: x[0], "contiguous matrix"),
        ("cos_sin_cache", lambda x: x[::2], "contiguous matrix"),
        ("cos_sin_cache", lambda x: x[:, :7].contiguous(), "even and positive, not 7"),
        ("cos_sin_cache", lambda x: x.int(), "cos_sin_cache must be float16"),
        ("positions", lambda x: x[None], "contiguous vector"),
        ("positions", lambda x: x.float(), "int32 or int64, not Float"),
        ("positions", lambda x: x[1:], r"query must be \[4, heads, 8\]"),
        ("rope_dim", lambda x: 4, "rope_dim is 4, but cos_sin_cache has 8 columns"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(name, spoil, message):
    check(inputs())
    given = inputs()
    with pytest.raises(RuntimeError, match=message):
        torchada.apply_rope_inplace(**given | {name: spoil(given.get(name))}, is_neox=True)
    torch.testing.assert_close(given, inputs(), rtol=0, atol=0)


def test_one_tensor_cannot_be_both_query_and_key():
    given = inputs()
    with pytest.raises(RuntimeError, match="rotated twice"):
        torchada.apply_rope_inplace(**given | {"key": given["query"]}, is_neox=True)


def test_cpu_tensors_are_refused():
    with pytest.raises(RuntimeError, match="needs MUSA tensors, but query is on cpu"):
        torchada.apply_rope_inplace(*(x.cpu() for x in inputs().values()), is_neox=True)


def test_a_failed_build_is_named_at_the_call(tmp_path):
    code = """
        import torch, torchada
        x = torch.ones(1, 1, 2, device="cuda")
        torch.ops.torchada.apply_rope_inplace(x, x + 1, x[0], x[0, 0, :1].int(), True, 2)
    """
    broken = {"TORCH_EXTENSIONS_DIR": write(tmp_path / "file", "")}
    messages = python(code, env=SIM | broken, check=False).stderr
    assert "Not a directory" in messages and "which did not build" in messages.splitlines()[-1]


def test_sglang_gets_it_when_its_module_is_imported(tmp_path, monkeypatch, adapter_off):
    source = """
        def apply_rope_inplace(q, k, cos_sin_cache, positions, *, is_neox, rope_dim=0):
            raise OSError("no nvcc")

        def forward(q, k, cache, positions, is_neox):
            apply_rope_inplace(q=q, k=k, cos_sin_cache=cache, positions=positions, is_neox=is_neox)
    """
    write(tmp_path / "sglang/kernels/ops/attention/rope.py", source)
    monkeypatch.syspath_prepend(tmp_path)
    with mock.patch.dict(sys.modules):
        module = importlib.import_module("sglang.kernels.ops.attention.rope")
        check(inputs(), rope=module.forward)
        given = inputs()
        with adapter_off(), pytest.raises(OSError, match="no nvcc"):
            module.forward(*given.values(), True)
        check(inputs(), rope=module.forward)
