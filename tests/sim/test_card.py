"""Memory, streams, events and generators."""

import copy
import gc
import threading

import pytest
import torch
from torch import nn
from torch.testing import assert_close

MIB = 1 << 20


def block(mib, device="musa"):
    return torch.empty(mib * MIB, dtype=torch.uint8, device=device)


def test_memory_is_counted_for_each_device_and_given_back():
    gc.collect()
    torch.musa.empty_cache()
    torch.musa.reset_peak_memory_stats(1)
    other, before = torch.musa.memory_allocated(0), torch.musa.memory_allocated(1)
    free = torch.musa.mem_get_info(1)[0]
    x = block(4, "musa:1")
    assert torch.musa.memory_allocated(1) == before + 4 * MIB
    assert torch.musa.memory_allocated(0) == other
    del x
    assert torch.musa.memory_allocated(1) == before
    assert torch.musa.max_memory_allocated(1) == before + 4 * MIB
    assert torch.musa.mem_get_info(1)[0] == free - 4 * MIB
    torch.musa.empty_cache()
    assert torch.musa.mem_get_info(1)[0] == free


def test_the_card_runs_out_of_memory_and_recovers():
    total = torch.musa.mem_get_info()[1] // MIB
    most = block(total * 3 // 4)
    with pytest.raises(torch.OutOfMemoryError, match="MUSA out of memory"):
        block(total // 2)
    assert block(total // 2, "musa:1").numel()
    del most
    assert block(total // 2).numel()  # the cached block has to be given up for this
    torch.musa.empty_cache()


@pytest.mark.parametrize(
    "grow", [lambda x: x + 1, torch.nonzero, lambda x: x.untyped_storage().resize_(1 << 28)]
)
def test_results_count_against_the_limit(grow):
    x = torch.ones(2 * MIB, device="musa")
    torch.musa.empty_cache()
    limit = torch.musa.memory_reserved() + MIB
    torch.musa.set_per_process_memory_fraction(limit / torch.musa.mem_get_info()[1])
    try:
        with pytest.raises(torch.OutOfMemoryError):
            grow(x)
    finally:
        torch.musa.set_per_process_memory_fraction(1.0)
    assert x.sum().item() == 2 * MIB


def test_the_current_device_and_stream_belong_to_a_thread():
    side, seen = torch.musa.Stream(1), []
    with torch.musa.stream(side):
        assert (torch.musa.current_device(), torch.musa.current_stream()) == (1, side)
        assert torch.accelerator.current_stream().stream_id == side.musa_stream
        thread = threading.Thread(target=lambda: seen.append(torch.musa.current_stream()))
        thread.start()
        thread.join()
    assert seen == [torch.musa.default_stream(0)] == [torch.musa.current_stream()]
    assert torch.musa.current_stream(1) == torch.musa.default_stream(1)


def test_events_must_be_timed_recorded_and_on_one_device():
    untimed, timed = torch.musa.Event(), torch.musa.Event(enable_timing=True)
    untimed.record()
    with pytest.raises(RuntimeError, match="must be recorded"):
        untimed.elapsed_time(timed)
    timed.record()
    with pytest.raises(RuntimeError, match="invalid resource handle"):
        untimed.elapsed_time(timed)
    with pytest.raises(RuntimeError, match="invalid resource handle"):
        timed.record(torch.musa.Stream(1))


def test_dropout_draws_from_the_card_and_not_the_cpu():
    torch.manual_seed(0)
    cpu_state, card_state = torch.get_rng_state(), torch.musa.get_rng_state()
    kept = nn.functional.dropout(torch.ones(10_000, device="musa"), 0.25)
    assert kept.mean().item() == pytest.approx(1, abs=0.03)
    assert torch.equal(torch.get_rng_state(), cpu_state)
    assert not torch.equal(torch.musa.get_rng_state(), card_state)
    assert card_state.numel() == 16


def test_views_alias_and_outputs_are_resized():
    x = torch.zeros(2, 3, device="musa")
    x.t()[0].add_(1)
    out = torch.empty(0, device="musa")
    assert torch.sum(x, 0, out=out) is out
    assert out.tolist() == [2, 0, 0]
    with pytest.raises(RuntimeError, match="memory location"):
        x.view(-1)[1:].copy_(x.view(-1)[:-1])


def test_moving_a_module_keeps_its_parameters_and_their_ties():
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    weight = model[1].weight = model[0].weight
    model.musa()
    assert weight.is_musa
    assert model[0].weight is model[1].weight is weight


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
@pytest.mark.parametrize("bias", [True, False])
def test_recurrent_layers_match_the_cpu(kind, bias):
    torch.manual_seed(0)
    on_cpu, x = kind(3, 4, num_layers=2, bias=bias), torch.randn(5, 2, 3)
    on_card = copy.deepcopy(on_cpu).musa()
    results = []
    for model, data in ((on_cpu, x), (on_card, x.musa())):
        output = model(data)[0]
        results.append([output, *torch.autograd.grad(output.square().sum(), model.parameters())])
    assert_close(*results, check_device=False)


def test_an_encoder_with_a_padding_mask_runs_in_eval_mode():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, batch_first=True), 1).eval()
    x, padding = torch.randn(1, 3, 8), torch.tensor([[False, False, True]])
    expected = encoder(x, src_key_padding_mask=padding)
    with torch.no_grad():
        actual = encoder.musa()(x.musa(), src_key_padding_mask=padding.musa())
    assert_close(actual[:, :2].cpu(), expected[:, :2])


def test_autocast_has_the_policies_of_a_card():
    x = torch.rand(2, 2, device="musa")
    with torch.autocast("musa"):
        half = x @ x
        assert half.dtype == torch.float16
        assert {half.exp().dtype, half.softmax(0).dtype, half.atan2(x).dtype} == {torch.float32}
        assert half.sum(dtype=torch.float16).dtype == half.atan2(half).dtype == torch.float16
        assert (x.double() @ x.double()).dtype == torch.float64
        with pytest.raises(RuntimeError, match="unsafe to autocast"):
            nn.functional.binary_cross_entropy(x, x)
    with torch.autocast("cpu"):
        assert torch.conv1d(x[None], x[..., None]).dtype == torch.float32
