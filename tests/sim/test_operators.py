"""Operators that a card has and the CPU lacks, against plain formulas."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

aten = torch.ops.aten


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_swish_glu_gates_the_second_half_with_the_first():
    x = torch.randn(2, 3, 8)
    assert_close(nn.SwishGLU()(x.musa()).cpu(), nn.functional.silu(x[..., :4]) * x[..., 4:])
    pytest.raises(NotImplementedError, nn.functional.swish_glu, x)
    pytest.raises(RuntimeError, torch.swish_glu, x.double().musa())


@pytest.mark.parametrize("sizes", [(3, 5), (8, 0)])
def test_the_steps_of_sync_batch_norm_make_a_batch_norm(sizes):
    norm, x = nn.BatchNorm1d(2, momentum=0.3), torch.randn(8, 2, 3, requires_grad=True)
    nn.init.normal_(norm.weight), nn.init.normal_(norm.bias)
    running = [norm.running_mean.musa(), norm.running_var.musa()]
    weight, bias, gradient = (
        norm.weight.detach().musa(),
        norm.bias.detach().musa(),
        x.detach().cos(),
    )
    expected = norm(x)
    expected.backward(gradient)
    whole, counts = x.detach().musa(), torch.tensor(sizes).musa() * 3
    nothing = torch.zeros(2, 2).musa()
    stats = [torch.batch_norm_stats(p, norm.eps) if len(p) else nothing for p in whole.split(sizes)]
    means, inverses = map(torch.stack, zip(*stats, strict=True))
    mean, inverse = torch.batch_norm_gather_stats_with_counts(
        whole, means, inverses, *running, 0.3, norm.eps, counts.float()
    )
    common = gradient.musa(), whole, mean, inverse, weight
    plain, centred, *of_parameters = torch.batch_norm_backward_reduce(*common, True, True, True)
    actual = [
        torch.batch_norm_elemt(whole, weight, bias, mean, inverse, norm.eps),
        torch.batch_norm_backward_elemt(*common, plain, centred, counts.int()),
    ]
    assert_close(
        [*actual, *of_parameters, *running],
        [expected, x.grad, norm.weight.grad, norm.bias.grad, norm.running_mean, norm.running_var],
        check_device=False,
    )


def test_the_gradient_of_rms_norm():
    x, weight = torch.randn(3, 2, 4, requires_grad=True), torch.randn(2, 4, requires_grad=True)
    gradient = torch.randn(3, 2, 4)
    expected = torch.autograd.grad(torch.rms_norm(x, (2, 4), weight, 0), (x, weight), gradient)
    inverse = x.square().mean((1, 2), keepdim=True).rsqrt()
    gradient, x, inverse, weight = (t.detach().musa() for t in (gradient, x, inverse, weight))
    actual = aten._fused_rms_norm_backward(gradient, x, (2, 4), inverse, weight, [True, True])
    assert_close(actual, expected, check_device=False)


def attend(q, k, v, causal):
    """[tokens, heads, dim]; a causal mask ends with the last key."""
    mask = torch.ones(len(q), len(k), dtype=torch.bool).tril(len(k) - len(q)) if causal else None
    heads_first = (x.transpose(0, 1)[None] for x in (q, k, v))
    result = nn.functional.scaled_dot_product_attention(*heads_first, mask, enable_gqa=True)
    return result[0].transpose(0, 1)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("packed", [False, True])
def test_flash_attention_and_its_gradients(causal, packed):
    q_sizes, k_sizes = ([1, 5], [4, 8]) if packed else ([3, 3], [6, 6])
    on_cpu = [torch.randn(n, h, 8).half().float() for n, h in ((6, 4), (12, 2), (12, 2))]
    q, k, v = (x.requires_grad_() for x in on_cpu)
    parts = zip(q.split(q_sizes), k.split(k_sizes), v.split(k_sizes), strict=True)
    expected = torch.cat([attend(*part, causal) for part in parts])
    on_card = [x.detach().half().musa().requires_grad_() for x in on_cpu]
    starts = [torch.tensor([0, sizes[0], sum(sizes)]).int().musa() for sizes in (q_sizes, k_sizes)]
    given = (
        [*on_card, *starts] if packed else [*(x.unflatten(0, (2, -1)) for x in on_card), None, None]
    )
    actual = aten._flash_attention_forward(*given, 5, 6, 0.0, causal, False)[0].view(6, 4, 8)
    assert_close(
        [actual, *torch.autograd.grad(actual.square().sum(), on_card)],
        [expected, *torch.autograd.grad(expected.square().sum(), on_cpu)],
        check_device=False,
        check_dtype=False,
        atol=2e-2,
        rtol=1e-2,
    )


def test_products_with_a_wider_result_do_not_round_on_the_way():
    a, bias = torch.full((2, 1, 3), 47.0).half().musa(), torch.ones(1, 1).half().musa()
    assert torch.addmm(bias, a[0], a[0].T, torch.float32, beta=2).item() == 3 * 47 * 47 + 2
    assert (
        torch.baddbmm(bias[None], a, a.mT, torch.float32, alpha=2).flatten().tolist() == [13255] * 2
    )


def test_weights_of_four_bits():
    codes, x = torch.randint(16, (12, 64)), torch.randn(3, 64).bfloat16()
    scales_and_zeros = torch.rand(2, 12, 2).bfloat16()
    scales, zeros = scales_and_zeros.float().repeat_interleave(32, 0).permute(2, 1, 0)
    pairs = (codes[:, ::2] << 4 | codes[:, 1::2]).byte()
    packed = torch._convert_weight_to_int4pack(pairs.musa(), 2)
    assert (packed.shape, packed.dtype) == ((2, 2, 32, 1), torch.int32)
    actual = torch._weight_int4pack_mm(x.musa(), packed, 32, scales_and_zeros.musa())
    assert_close(
        actual.float().cpu(), x.float() @ ((codes - 8) * scales + zeros).T, atol=0.3, rtol=0.02
    )


@pytest.mark.parametrize("cut", ["rows", "columns", "inner", "nothing"])
def test_grouped_products_of_float8(cut):
    a = [torch.randint(-3, 4, (16, 16)).float() for _ in range(2)]
    b = [torch.randint(-3, 4, (16, 16)).float() for _ in range(2)]
    a_scale, b_scale = 2.0 ** torch.randint(3, (2, 2, 16))
    products = [a[g] @ b[g] * a_scale[g, :, None] * b_scale[g] for g in range(2)]
    left, right, expected = {
        "rows": (torch.cat(a), torch.stack(b), torch.cat(products)),
        "columns": (torch.stack(a), torch.cat(b, 1), torch.cat(products, 1)),
        "inner": (torch.cat(a, 1), torch.cat(b), torch.stack(products)),
        "nothing": (torch.stack(a), torch.stack(b), torch.stack(products)),
    }[cut]
    pairs = (left, a_scale), (right, b_scale)
    scales = [(scale.flatten() if x.dim() == 2 else scale).musa() for x, scale in pairs]
    ends = None if cut == "nothing" else torch.tensor([16, 32]).int().musa()
    operands = (x.to(torch.float8_e4m3fn).musa() for x in (left, right))
    assert_close(torch._scaled_grouped_mm(*operands, *scales, ends).cpu(), expected.bfloat16())


def test_fused_dropout_takes_the_share_to_keep():
    x = torch.ones(4000, device="musa")
    result, mask = torch._fused_dropout(x, 0.25)
    assert mask.float().mean().item() == pytest.approx(0.25, abs=0.03)
    assert torch.equal(result, torch._masked_scale(x, mask, 4))


def test_what_only_a_card_can_do_says_so():
    with pytest.raises(NotImplementedError, match="A card has aten::_to_sparse_semi_structured"):
        torch._to_sparse_semi_structured(torch.ones(32, 64, device="musa"))
