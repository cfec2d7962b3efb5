"""CUDA_HOME, include_paths and library_paths, in every signature that torch has had."""

from pathlib import Path

import pytest

from support import load_simulator

load_simulator()

from torch.utils import cpp_extension as torchs  # noqa: E402

from torchada.utils import cpp_extension as ours  # noqa: E402

DEVICE = [
    ((), {}),
    (("cuda",), {}),
    (("MUSA",), {}),
    ((True,), {}),
    ((), {"cuda": True}),
    ((), {"device_type": "cuda", "cuda": False}),
    ((False, "cuda"), {}),
    (("cuda", True), {}),
]
HOST = [(("cpu",), {}), ((False,), {}), ((), {"cuda": False}), ((True, "cpu"), {})]


def has(paths, name):
    return any(Path(path, name).exists() for path in paths)


@pytest.fixture(params=[torchs, ours], ids=["torch", "torchada"])
def module(request):
    return request.param


@pytest.mark.parametrize("args, kwargs", DEVICE + HOST)
def test_the_sdk_is_there_for_the_device_only(module, args, kwargs):
    includes, libraries = (f(*args, **kwargs) for f in (module.include_paths, module.library_paths))
    assert has(includes, "ATen/ATen.h") and has(libraries, "libtorch.so")
    wanted = (args, kwargs) in DEVICE
    assert has(includes, "musa_runtime.h") == has(libraries, "libmusart.so") == wanted
    assert (includes[-1] == ours.stable_compat_include_dir()) == wanted


def test_torchs_own_folders_can_be_left_out(module):
    includes = module.include_paths("cuda", torch_include_dirs=False)
    libraries = module.library_paths("cuda", torch_include_dirs=False)
    assert has(includes, "musa_runtime.h") and not has(includes, "ATen/ATen.h")
    assert has(libraries, "libmusart.so") and not has(libraries, "libtorch.so")
    assert module.include_paths("cpu", False) == module.library_paths("cpu", False) == []


def test_there_is_no_cross_build(module):
    with pytest.raises(NotImplementedError, match="windows"):
        module.library_paths("cuda", cross_target_platform="windows")


def test_cuda_home_is_the_sdk_after_a_plain_import(module):
    assert Path(module.CUDA_HOME, "bin/mcc").is_file()


def test_the_vendors_private_porting_function():
    assert ours._port_cuda_source("cudaFree(p); // cudaFree") == "musaFree(p); // cudaFree"
