"""Private memory pools, through the names that vLLM and SGLang import."""

import ctypes
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import torchada
from support import run, write

SIZE = 12345

ALLOCATOR = """
    #include <stdlib.h>
    void *last;
    void *take(size_t size, int device, void *stream) { return last = malloc(size); }
    void give(void *pointer, size_t size, int device, void *stream) { free(pointer); }
"""


def address():
    """Where a tensor lands. It is freed at once, so the next one of its pool lands there too."""
    return torch.empty(SIZE, device="cuda").data_ptr()


@pytest.fixture(params=["torch._C", "torch.cuda.memory", "the extension"])
def functions(request):
    homes = {"torch._C": torch._C, "torch.cuda.memory": torch.cuda.memory}
    home = homes.get(request.param) or torchada.load_cpp_ops()
    names = ("beginAllocateCurrentThreadToPool", "endAllocateToPool", "releasePool")
    return [getattr(home, f"_cuda_{name}") for name in names]


def test_a_pool_takes_the_calling_threads_allocations_until_it_is_released(functions):
    begin, end, release = functions
    pool = torch.cuda.graph_pool_handle()
    gc.collect()
    torch.cuda.empty_cache()
    reserved = torch.cuda.memory_reserved()
    outside = address()
    begin(0, pool)
    inside = address()
    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(address).result() == outside != inside == address()
    end(0, pool)
    assert address() == outside
    torch.cuda.empty_cache()
    assert torch.cuda.memory_reserved() >= reserved + 4 * SIZE
    release(0, pool)
    torch.cuda.empty_cache()
    assert torch.cuda.memory_reserved() == reserved


def test_misuse_is_named(functions):
    begin, end, release = functions
    pool = torch.cuda.graph_pool_handle()
    with pytest.raises(RuntimeError, match="not currently recording"):
        end(0, pool)
    with pytest.raises(RuntimeError, match="Invalid device argument 256"):
        begin(256, pool)
    with pytest.raises(TypeError):
        begin(0, None)
    begin(0, pool)
    with pytest.raises(RuntimeError, match="already recording"):
        begin(0, pool)
    end(0, pool)
    release(0, pool)


def test_the_names_are_the_adapters_doing(adapter_off):
    native = torch.musa._MUSAC
    assert torch._C._cuda_releasePool is native._musa_releasePool
    with adapter_off(), pytest.raises((AttributeError, RuntimeError)):
        torch._C._cuda_beginAllocateCurrentThreadToPool(0, torch.musa.graph_pool_handle())


def test_a_pool_draws_on_a_pluggable_allocator(tmp_path):
    from torch.cuda.memory import CUDAPluggableAllocator

    library = tmp_path / "allocator.so"
    run("cc", "-shared", "-fPIC", "-o", library, write(tmp_path / "allocator.c", ALLOCATOR))
    pool = torch.cuda.MemPool(CUDAPluggableAllocator(str(library), "take", "give").allocator())
    with torch.cuda.use_mem_pool(pool):
        inside = address()
    assert inside == ctypes.c_void_p.in_dll(ctypes.CDLL(library), "last").value != address()


def test_compiled_code_allocates_in_the_pool_that_it_names():
    pool, x = torch.cuda.MemPool(), torch.ones(SIZE, device="cuda")

    def step(x):
        with torch.cuda.use_mem_pool(pool):
            return x + 1

    with torch.cuda.use_mem_pool(pool):
        inside = address()
    result = torch.compile(step, backend="eager")(x)
    assert result.data_ptr() == inside != address() and result[0] == 2
