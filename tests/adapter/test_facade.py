"""The names in torch.cuda and torch.accelerator."""

import importlib
from unittest import mock

import pytest
import torch

import torchada


def test_names_are_torch_musas_own_objects():
    for name in ("current_device", "synchronize", "Stream", "Event", "device", "manual_seed"):
        assert getattr(torch.cuda, name) is getattr(torch.musa, name)
    assert torch.cuda.memory.memory_allocated is torch.musa.memory_allocated
    assert torch.cuda.streams.Stream is torch.musa.Stream


def test_names_imported_before_the_adapter_work_too():
    torchada.undo_patches()
    from torch.cuda import Event, current_device, device_count, synchronize
    from torch.cuda.amp.autocast_mode import autocast
    from torch.cuda.nvtx import range_push

    torchada.apply_patches()
    synchronize(device="cuda:1")
    assert (current_device(), device_count(), range_push("x")) == (0, 2, 0)
    assert isinstance(Event(enable_timing=True), torch.cuda.Event)
    with pytest.warns(FutureWarning), autocast():
        assert torch.is_autocast_enabled("musa")


@pytest.mark.parametrize("device", [1, "cuda:1", torch.device("cuda:1")])
def test_device_arguments_in_every_form(device):
    with torch.cuda.device(device):
        assert torch.cuda.current_device() == 1
    assert torch.cuda._get_device_index(device) == 1
    assert torch.cuda.current_stream(device).device.index == 1
    assert torch.cuda.get_device_capability(device) == (3, 1)
    assert torch.cuda.get_rng_state(device).numel() == 16


def test_the_current_device_is_the_default():
    assert torch.cuda.get_device_properties().name == torch.cuda.get_device_name()


def test_names_that_appear_at_start_up_are_forwarded():
    torch.cuda.init()
    assert torch.cuda.default_generators is torch.musa.default_generators
    assert len(torch.cuda.default_generators) == 2


def test_an_assignment_to_torch_musa_shows_and_one_to_torch_cuda_holds():
    with mock.patch.object(torch.musa, "empty_cache") as theirs:
        assert torch.cuda.empty_cache is theirs
    assert torch.cuda.empty_cache is torch.musa.empty_cache is not theirs
    with mock.patch.object(torch.cuda, "device_count") as mine:
        torchada.apply_patches()
        with mock.patch.object(torch.musa, "device_count"):
            assert torch.cuda.device_count is mine


def test_a_missing_name_is_blamed_on_torch_cuda():
    with pytest.raises(AttributeError, match=r"'torch\.cuda' has no attribute 'nope'"):
        _ = torch.cuda.nope


@pytest.mark.parametrize(
    "name", ["streams", "sparse", "random", "nvtx", "nccl", "amp", "memory", "graphs", "profiler"]
)
def test_submodules_are_attributes_and_imports(name):
    assert importlib.import_module(f"torch.cuda.{name}") is getattr(torch.cuda, name)


def test_annotations_for_nvidias_profiler_do_nothing():
    @torch.cuda.nvtx.range("outer")
    def work():
        with torch.cuda.profiler.profile(), torch.cuda.nvtx.range("step {}", 1):
            torch.cuda.nvtx.range_end(torch.cuda.nvtx.range_start("x"))
            return 1

    with torch.autograd.profiler.emit_nvtx():
        assert work() == 1
    assert torch.cuda.nccl.version() == torch.musa.mccl.version()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_public_aliases():
    x = torch.ones(1024, device="cuda")
    assert torch.cuda.memory_cached() == torch.cuda.memory_reserved() >= x.nbytes
    torch.cuda.reset_max_memory_allocated()
    assert torch.cuda.max_memory_allocated() == torch.cuda.memory_allocated()
    torch.cuda.empty_cache()
    torch.cuda.ipc_collect()
    torch.cuda.reset_max_memory_cached()
    assert torch.cuda.max_memory_cached() == torch.cuda.memory_reserved()
    torch.cuda.reset_accumulated_host_memory_stats()
    torch.cuda.reset_peak_host_memory_stats()
    assert torch.cuda.host_memory_stats_as_nested_dict() == {}
    assert "allocated_bytes" in torch.cuda.memory_summary()
    assert torch.cuda.host_memory_stats() == torch.cuda.memory.host_memory_stats() == {}
    assert (torch.cuda.has_half, torch.cuda.has_magma) == (True, False)
    assert torch.cuda.get_gencode_flags() == ""
    assert torch.musa._is_compiled()
    side = torch.cuda.Stream()
    assert torch.cuda.get_stream_from_external(side.cuda_stream) == side
    with torch.cuda.stream(side):
        assert torch._C._cuda_getCurrentRawStream(0) == side.cuda_stream != 0


def test_the_sync_debug_mode_is_remembered():
    torch.cuda.set_sync_debug_mode("error")
    assert torch.cuda.get_sync_debug_mode() == 2
    torch.cuda.set_sync_debug_mode(0)
    with pytest.raises(RuntimeError, match="debug_mode"):
        torch.cuda.set_sync_debug_mode("loud")


def test_accelerator_prefers_its_own_names_and_then_torch_musas():
    assert torch.accelerator.current_stream.__module__ == "torch.accelerator"
    assert torch.accelerator.StreamContext is torch.musa.StreamContext
    assert "manual_seed_all" in dir(torch.accelerator)
    free, total = torch.accelerator.get_memory_info()
    assert 0 < free <= total
    side = torch.cuda.Stream()
    with torch.accelerator.stream(side):
        assert torch.cuda.current_stream() == side
    with torch.accelerator.device_index(1):
        assert torch.cuda.current_device() == 1
    with pytest.raises(AttributeError, match=r"torch\.accelerator"):
        _ = torch.accelerator.nope


def test_accelerator_synchronize_is_torch_musas():
    with mock.patch.object(torch.musa, "synchronize") as synchronize:
        torch.accelerator.synchronize("cuda:1")
    synchronize.assert_called_once_with("cuda:1")
    with pytest.raises(TypeError, match="float"):
        torch.accelerator.synchronize(1.0)


def test_matmul_settings_keep_their_other_attributes():
    matmul = torch.backends.cuda.matmul
    for allowed in (True, False):
        matmul.allow_tf32 = allowed
        assert matmul.allow_tf32 is allowed
    assert isinstance(matmul.allow_fp16_reduced_precision_reduction, bool)
    assert torch.backends.cuda.is_built()
    with pytest.raises(AttributeError, match="nope"):
        matmul.nope = 1


def test_matmul_settings_are_torch_musas_where_it_has_them(monkeypatch):
    class Settings:
        __slots__ = ("allow_tf32",)

    theirs = Settings()
    monkeypatch.setattr(torch.backends, "musa", mock.Mock(matmul=theirs), raising=False)
    torch.backends.cuda.matmul.allow_tf32 = True
    assert theirs.allow_tf32 is torch.backends.cuda.matmul.allow_tf32 is True
    assert isinstance(torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction, bool)
    torch.backends.cuda.matmul.allow_tf32 = False
