"""Every way to ask for TF32 on CUDA moves MUSA's switch for that family of operators."""

import pytest
import torch

from support import SIM, adapter_restarted, python

backends = torch.backends
MATMUL = backends.musa.matmul if hasattr(backends, "musa") else backends.mudnn
CONVOLUTION = backends.mudnn


@pytest.fixture(autouse=True)
def defaults():
    with adapter_restarted():
        yield
        backends.fp32_precision = backends.cudnn.fp32_precision = "none"
        torch.set_float32_matmul_precision("highest")
        backends.cudnn.allow_tf32 = True


@pytest.fixture
def products_allowed():
    """The one switch of 2.7.1 follows the convolutions only then."""
    if MATMUL is CONVOLUTION:
        backends.cuda.matmul.allow_tf32 = True


@pytest.mark.parametrize(
    ("switch", "setting", "off", "on"),
    [
        (MATMUL, "backends.cuda.matmul.allow_tf32 = {}", False, True),
        (MATMUL, "backends.cuda.matmul.fp32_precision = {!r}", "ieee", "tf32"),
        (MATMUL, "torch.set_float32_matmul_precision({!r})", "highest", "high"),
        (CONVOLUTION, "backends.cudnn.allow_tf32 = {}", False, True),
        (CONVOLUTION, "backends.cudnn.conv.fp32_precision = {!r}", "ieee", "tf32"),
    ],
)
def test_a_spelling_moves_the_switch(switch, setting, off, on, products_allowed):
    switch.allow_tf32 = True
    exec(setting.format(off))
    assert switch.allow_tf32 is False
    exec(setting.format(on))
    assert switch.allow_tf32 is True


def test_the_setting_for_all_backends_reaches_what_inherits_it():
    backends.cuda.matmul.fp32_precision = "none"
    backends.fp32_precision = "tf32"
    assert MATMUL.allow_tf32
    backends.fp32_precision = "ieee"
    assert not MATMUL.allow_tf32


def test_flags_last_for_their_block(products_allowed):
    backends.cudnn.allow_tf32 = CONVOLUTION.allow_tf32 = True
    with backends.cudnn.flags(enabled=True, allow_tf32=False):
        assert not CONVOLUTION.allow_tf32
    assert CONVOLUTION.allow_tf32


def test_one_switch_for_both_stays_off_while_either_family_is_refused():
    backends.cuda.matmul.allow_tf32 = False
    backends.cudnn.allow_tf32 = True
    assert not MATMUL.allow_tf32
    assert CONVOLUTION.allow_tf32 == (MATMUL is not CONVOLUTION)


def test_nvidias_override_turns_both_off():
    MATMUL.allow_tf32 = CONVOLUTION.allow_tf32 = True
    with adapter_restarted(NVIDIA_TF32_OVERRIDE="0"):
        assert not (MATMUL.allow_tf32 or CONVOLUTION.allow_tf32)


def test_matrix_products_start_in_full_precision_on_every_release():
    code = "import torchada, torch; print(torch.backends.mudnn.allow_tf32)"
    assert python(code, env=SIM | {"TORCHADA_SIM_VERSION": "2.7.1"}).stdout == "False\n"
