"""An operator written for the stable ABI of torch 2.10. On 2.9 it rests on the backport."""

import pytest

from support import load_simulator, write

load_simulator()

import torch  # noqa: E402

from torch_musa._sim import launches  # noqa: E402
from torchada.utils import cpp_extension  # noqa: E402

KERNEL = """
    #include <cuda_runtime.h>
    #include <torch/csrc/stable/ops.h>
    #include <torch/headeronly/core/Dispatch.h>
    using torch::headeronly::ScalarType;
    using torch::stable::Tensor;

    template <class T> __global__ void scale_kernel(const T *x, T *y, double by, int64_t n) {
        if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] * by;
    }

    std::tuple<Tensor, int64_t> scale(const Tensor &input, double by,
                                      std::optional<int64_t> threads) {
        STD_TORCH_CHECK(input.is_cuda() && input.device().is_cuda(), "not on the GPU");
        Tensor x = torch::stable::contiguous(input);
        Tensor y = torch::stable::empty(x.sizes(), x.scalar_type(), std::nullopt, x.device());
        void *stream = nullptr;
        TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(x.get_device_index(), &stream));
        #define LAUNCH [&] { scale_kernel<<<1, threads.value_or(64), 0, (cudaStream_t)stream>>>( \\
            x.const_data_ptr<scalar_t>(), y.mutable_data_ptr<scalar_t>(), by, x.numel()); }
        THO_DISPATCH_SWITCH(x.scalar_type(), "scale", THO_DISPATCH_CASE(ScalarType::Float, LAUNCH)
                            THO_DISPATCH_CASE(ScalarType::Half, LAUNCH));
        STD_CUDA_KERNEL_LAUNCH_CHECK();
        return {torch::stable::flatten(y), input.strides()[1] * input.element_size()};
    }
"""

BINDINGS = """
    #include <torch/csrc/stable/library.h>
    using torch::stable::Tensor;
    std::tuple<Tensor, int64_t> scale(const Tensor &, double, std::optional<int64_t>);

    void alias(Tensor &out, Tensor x) {
        Tensor view = torch::stable::from_blob(x.mutable_data_ptr(), {2}, {2}, x.device(),
                                               x.scalar_type());
        TORCH_ERROR_CODE_CHECK(aoti_torch_copy_(out.get(), view.get(), 0));
    }
    STABLE_TORCH_LIBRARY(stable_test, m) {
        m.def("scale(Tensor x, float by, int? threads=None) -> (Tensor, int)");
        m.def("alias(Tensor(a!) out, Tensor x) -> ()");
    }
    STABLE_TORCH_LIBRARY_IMPL(stable_test,
        CUDA, m) {
        m.impl("scale", TORCH_BOX(&scale));
        m.impl("alias", TORCH_BOX(&alias));
    }
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stable")
    flags = ["-O0", "-DUSE_CUDA", "-include", cpp_extension.stable_compat_box_header()]
    sources = [write(folder / "kernel.cu", KERNEL), write(folder / "bindings.cpp", BINDINGS)]
    cpp_extension.load(
        "stable_test", sources, flags, flags, build_directory=folder, is_python_module=False
    )
    return torch.ops.stable_test


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_runs_on_the_card(ops, dtype):
    x = torch.arange(12, dtype=dtype).view(3, 4).t()
    before = launches.count()
    y, column_bytes = ops.scale(x.to("cuda"), 0.5)
    assert launches.count() == before + 1
    assert y.device.type == "musa" and torch.equal(y.cpu(), x.flatten() / 2)
    assert column_bytes == 4 * x.element_size()


def test_wraps_memory_and_writes_to_an_argument(ops):
    out = torch.zeros(2, device="cuda")
    ops.alias(out, torch.tensor([5.0, 6, 7, 8], device="cuda"))
    assert out.tolist() == [5, 7]


def test_failures_become_exceptions(ops):
    x = torch.ones(2, 2, device="cuda")
    with pytest.raises(RuntimeError, match="invalid configuration"):
        ops.scale(x, 1.0, 4096)
    with pytest.raises(RuntimeError, match="not implemented"):
        ops.scale(x.long(), 1.0)
    with pytest.raises(NotImplementedError, match="CPU"):
        ops.scale(x.cpu(), 1.0)
