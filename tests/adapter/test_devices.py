"""Device strings, and the methods of Tensor that name CUDA."""

import copy
import pickle

import pytest
import torch
from torch import nn
from torch.utils._device import _device_constructors

import torchada
from support import adapter_restarted
from torchada._patch import _translate_device

FACTORY_ARGUMENTS = {
    **dict.fromkeys(["as_tensor", "asarray", "tensor"], ([1],)),
    "full": ((2,), 7),
    "empty_strided": ((2,), (1,)),
    "empty_permuted": ((2,), (0,)),
    "randint": (5, (2,)),
    "range": (0, 2),
    **dict.fromkeys(["linspace", "logspace"], (0, 1, 2)),
    **dict.fromkeys(["tril_indices", "triu_indices"], (2, 2)),
}
DENSE_FACTORIES = sorted(
    (
        f
        for f in _device_constructors()
        if not any(w in f.__name__ for w in ("sparse", "nested", "quantized"))
    ),
    key=lambda factory: factory.__name__,
)


@pytest.mark.filterwarnings("ignore:torch.range")
@pytest.mark.parametrize("factory", DENSE_FACTORIES, ids=lambda factory: factory.__name__)
def test_every_factory_takes_cuda(factory):
    if factory.__name__ == "vander":
        pytest.skip("torch lists it as a factory, but it takes no device")
    made = factory(*FACTORY_ARGUMENTS.get(factory.__name__, (2,)), device="cuda:1")
    assert made.device == torch.device("musa:1")


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x.new_full((2,), 7, device="cuda:1"),
        lambda x: x.new_zeros(2, device="cuda:1"),
        lambda x: torch.ones_like(x, device=torch.device("cuda", 1)),
        lambda x: x.to(1),
        lambda x: x.to("cuda:1", torch.half),
        lambda x: x.cuda(1),
        lambda x: x.cuda("cuda:1", non_blocking=True),
        lambda x: x.cuda(device=torch.device("cuda:1")),
        lambda x: x.untyped_storage().cuda(1),
        lambda x: torch.UntypedStorage(4, device="cuda:1"),
        lambda x: torch.Generator("cuda:1"),
        lambda x: torch.Stream("cuda:1"),
        lambda x: nn.Linear(1, 1).cuda(1).weight,
        lambda x: nn.Linear(1, 1, device="cuda:1").weight,
        lambda x: nn.Linear(1, 1, device="meta").to_empty(device="cuda:1").weight,
        lambda x: copy.deepcopy(x.cuda(1)),
    ],
)
def test_every_other_way_to_name_a_device(make):
    assert make(torch.ones(1)).device == torch.device("musa:1")


def test_cuda_follows_the_current_device_and_keeps_gradients():
    x = torch.ones(1, 2, 3, 4, requires_grad=True)
    with torch.cuda.device(1), torch.device("cpu"):
        moved = x.cuda(memory_format=torch.channels_last)
        assert moved.is_cuda
    assert moved.device.index == 1
    assert moved.is_contiguous(memory_format=torch.channels_last)
    assert moved.cuda(1) is moved
    moved.sum().backward()
    assert x.grad.sum() == 24


def test_bad_devices_keep_their_errors():
    with pytest.raises(RuntimeError, match="must be cuda device"):
        torch.ones(1).cuda("cpu")
    with pytest.raises(RuntimeError, match="Invalid device string: 'cuda:x'"):
        torch.device("cuda:x")
    with pytest.raises(TypeError, match="cuda"):
        torch.ones(1).cuda(colour=1)


def test_subclasses_survive_cuda():
    class Tagged(torch.Tensor):
        pass

    moved = torch.ones(1).as_subclass(Tagged).cuda()
    assert type(moved) is Tagged
    assert moved.is_cuda


def test_a_default_device_may_be_cuda():
    with torch.device("cuda"):
        assert torch.ones(1).is_musa
        assert not torch.ones(1, device="meta").is_cuda


def test_lazy_modules_move_either_way():
    for layer in (nn.LazyLinear(2).to("cuda"), nn.LazyLinear(2).cuda()):
        assert layer.weight.is_cuda
        assert layer(torch.ones(1, 3, device="cuda")).shape == (1, 2)


def test_torchs_objects_stay_what_they_were():
    def objects():
        tensor = torch.Tensor
        return [torch.device, torch.zeros, torch.Generator, torch.cuda, tensor.cuda, tensor.is_cuda]

    torchada.undo_patches()
    before = objects()
    from torch import device, zeros

    torchada.apply_patches()
    assert all(now is then for now, then in zip(objects(), before, strict=True))
    assert zeros(1, device=device("cuda")).is_musa


def test_devices_and_generators_are_the_real_classes():
    class Mine(torch.Generator):
        pass

    device = torch.device("cuda", 0)
    assert type(device) is type(torch.ones(1).device) is torch.device
    assert {pickle.loads(pickle.dumps(device)): 1}[torch.device("musa", 0)]
    assert isinstance(None, torch.device | None)
    assert type(Mine("cuda")) is Mine
    assert isinstance(torch.default_generator, torch.Generator)
    assert torch.Generator("cuda").manual_seed(3).clone_state().initial_seed() == 3


def test_a_device_pickled_under_the_vendors_package_loads():
    pickled = b"ctorchada._patch\nDeviceFactoryWrapper\n(Vcuda\nI1\ntR."
    assert pickle.loads(pickled) == torch.device("musa:1")


def test_a_plain_import_tells_everyone_the_truth():
    x = torch.ones(1, device="cuda")
    assert (x.device.type, x.type()) == ("musa", "torch.musa.FloatTensor")
    assert not torch.cuda.is_available()
    assert torch._utils._get_available_device_type() == "musa"


def test_availability_can_be_forced():
    with adapter_restarted(TORCHADA_FORCE_CUDA_AVAILABLE=" Yes "):
        assert torch.cuda.is_available is torch.musa.is_available
    assert not torch.cuda.is_available()


def test_the_old_tensor_types():
    x = torch.cuda.FloatTensor(2)
    assert x.is_cuda
    assert isinstance(x, torch.cuda.FloatTensor)
    assert not isinstance(x.cpu(), torch.cuda.FloatTensor)
    assert torch.cuda.LongTensor([1, 2]).tolist() == [1, 2]
    for name in ("torch.cuda.HalfTensor", torch.cuda.HalfTensor):
        assert isinstance(torch.ones(1).type(name), torch.cuda.HalfTensor)
    assert x.cuda(1).type("torch.cuda.IntTensor").device.index == 1
    assert x.type("torch.FloatTensor").is_cpu
    with pytest.raises(ValueError, match=r"torch\.cuda\.Nothing"):
        x.type("torch.cuda.Nothing")


@pytest.mark.filterwarnings("ignore:torch.set_default_tensor_type")
@pytest.mark.parametrize("kind", [lambda: "torch.cuda.HalfTensor", lambda: torch.cuda.HalfTensor])
def test_a_cuda_default_tensor_type(kind):
    torch.set_default_tensor_type(kind())
    try:
        assert isinstance(torch.ones(1), torch.cuda.HalfTensor)
    finally:
        torch.set_default_tensor_type(torch.FloatTensor)
    assert isinstance(torch.ones(1), torch.FloatTensor)


def test_data_parallel_uses_both_cards():
    layer, x, seen = nn.Linear(2, 2).cuda(), torch.randn(4, 2).cuda(), set()
    expected = torch.autograd.grad(layer(x).sum(), layer.weight)
    layer.register_forward_hook(lambda _, inputs, output: seen.add(output.device.index))
    actual = torch.autograd.grad(nn.DataParallel(layer)(x).sum(), layer.weight)
    assert seen == {0, 1}
    torch.testing.assert_close(actual, expected)


def test_translate_device():
    torchada.undo_patches()
    made_earlier = torch.device("cuda", 1)
    torchada.apply_patches()
    assert _translate_device(made_earlier) == torch.device("musa", 1)
    assert [_translate_device(text) for text in ("cuda", "cuda:3")] == ["musa", "musa:3"]
    for other in ("cpu", "cudafy", "显卡", None, 0, torch.device("cpu")):
        assert _translate_device(other) is other
