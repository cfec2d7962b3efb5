"""Lists what torch keys on CUDA, from its own source. Each entry is served, or has a reason here.

A new release of torch that adds one fails these tests.
"""

import ast
import os
import re
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch
import torch.distributed as dist

from _torchada import host
from torch_musa._sim.glue import TORCH_HEADERS

pytestmark = pytest.mark.usefixtures("under_run")
TORCH = Path(torch.__file__).parent


@pytest.fixture(scope="module")
def public_sources():
    paths = {str(path.relative_to(TORCH)): path for path in TORCH.rglob("*.py")}
    private = re.compile(r"(^|/)(_[^_]|testing/|hipify/|benchmark/)")
    return {name: path.read_text() for name, path in paths.items() if not private.search(name)}


def test_dispatch_keys():
    keys = {name for name in torch._C.DispatchKey.__members__ if "CUDA" in name}
    assert "AutocastCUDA" in keys and keys <= set(sys.modules["torchada.patches.dispatch"].KEYS)


def test_private_bindings():
    names = re.findall(r"def (_cuda_\w+)", (TORCH / "_C/__init__.pyi").read_text())
    served = [name for name in names if hasattr(torch._C, name)]
    assert len(served) > 25
    for name in set(names) - set(served):
        pytest.raises(AttributeError, getattr, torch._C, name).match("^torchada: .* counterpart")


def test_private_names_in_memory(public_sources):
    defined = set(re.findall(r"^def (_\w+)", public_sources["cuda/memory.py"], re.M))
    left = {n for n in defined if getattr(torch.cuda.memory, n).__module__ == "torch.cuda.memory"}
    assert {"_snapshot", "_dump_snapshot", "_record_memory_history"} <= defined - left
    assert "_host_allocator" in left
    pytest.raises(AttributeError, torch.cuda.memory._host_allocator).match("^torchada: ")


def test_variables(public_sources):
    headers = [*TORCH_HEADERS.glob("torch/csrc/distributed/c10d/*NCCL*.hpp")]
    headers.append(TORCH_HEADERS / "c10/core/AllocatorConfig.h")
    texts = [*public_sources.values(), *(path.read_text() for path in headers)]
    pattern = r'"((?:PYTORCH|TORCH|CUDA|NCCL)(?:_[A-Z]+)+)"'
    names = {name for text in texts for name in re.findall(pattern, text)}
    names = {name for name in names if re.search("CUDA|NCCL|CUBLAS|CUDNN", name)}
    about_nvidias_software = {
        *("CUDA_HOME", "CUDA_PATH", "CUDA_INC_PATH", "CUDA_MODULE_LOADING", "CUDA_PROFILE"),
        *("PYTORCH_NVML_BASED_CUDA_CHECK", "PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK"),
        *("TORCH_CUDA_ARCH_LIST", "CUDA_PATH_V", "CUDA_RUNTIME"),
    }
    read_by_torch_for_any_card = {"TORCH_CUDAGRAPH_GC", "TORCH_CUDA_SANITIZER"}
    assert len(names) > 25
    lost = set()
    for name in names - about_nvidias_software - read_by_torch_for_any_card:
        with mock.patch.dict(os.environ, {name: "1"}, clear=True):
            host.translate_variables()
            if name.replace("CUDA", "MUSA").replace("NCCL", "MCCL") not in os.environ:
                lost.add(name)
    assert lost == set()


def test_parameters_that_default_to_cuda(public_sources):
    found = {
        name
        for name, text in public_sources.items()
        if '"cuda"' in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.arguments)
        and any(getattr(each, "value", None) == "cuda" for each in node.defaults + node.kw_defaults)
    }
    patched = {"amp/grad_scaler.py", "autograd/graph.py", "cuda/__init__.py", "cuda/random.py"}
    replaced_by_the_vendor = {"distributed/fsdp/sharded_grad_scaler.py"}
    # They hand it to the device parser, or look up torch.cuda by it.
    redirected = {
        *("distributed/checkpoint/optimizer.py", "distributed/device_mesh.py"),
        *("fx/experimental/const_fold.py", "utils/checkpoint.py"),
        *("nn/attention/flex_attention.py", "random.py", "storage.py"),
    }
    assert found - patched - replaced_by_the_vendor - redirected == set()
    assert "amp/grad_scaler.py" in found
    _, kept = torch.autograd.graph.save_on_cpu(pin_memory=True).pack_hook(torch.ones(1).cuda())
    assert kept.is_pinned()


def test_autocast_functions_that_take_no_device():
    with torch.autocast("cuda", torch.bfloat16):
        assert torch.is_autocast_enabled() and torch.get_autocast_gpu_dtype() == torch.bfloat16
    names = {name for name in dir(torch) if re.fullmatch(r"\w+_autocast_gpu_\w+", name)}
    assert {getattr(torch, name).__module__ for name in names} == {"torchada.patches.amp"}


def test_names_in_torch_distributed(public_sources):
    names = set(
        re.findall(
            r'"(\w*nccl\w*)"\]?,?$', public_sources["distributed/distributed_c10d.py"], re.I | re.M
        )
    )
    names -= {"nccl", "NCCL", "nccl2"}  # backends
    names -= {"ProcessGroupNCCL2", "ProcessGroupNCCLLazy"}  # torch 2.14's, with none for MCCL
    assert "ProcessGroupNCCL" in names
    assert [name for name in names if not hasattr(dist, name)] == []


def replaced(value):
    """torch.cuda's present object, if `value` is one that a patch has taken the place of."""
    if str(getattr(value, "__module__", "")).startswith("torch.cuda"):
        present = vars(torch.cuda).get(getattr(value, "__name__", None), value)
        return None if present is value else present
    return None


def test_dynamos_tables():
    stale, seen = [], 0
    for name, module in list(sys.modules.items()):
        tables = vars(module).items() if name.startswith("torch._dynamo.") else ()
        for label, table in tables:
            for entry in list(table) if type(table) in (dict, set, frozenset, list, tuple) else ():
                if callable(entry) and (present := replaced(entry)):
                    seen += 1
                    stale += [] if present in table else [f"{name}.{label}: {entry.__name__}"]
    assert seen > 3 and stale == []
