// RMS normalisation, as one would write it for an NVIDIA card: a block for each row.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime.h>
#include <torch/library.h>

#include "reduce.cuh"

template <typename scalar_t>
__global__ void rmsnorm_kernel(const scalar_t *__restrict__ x, const scalar_t *__restrict__ weight,
                               scalar_t *__restrict__ y, int64_t width, float eps) {
    x += blockIdx.x * width;
    y += blockIdx.x * width;
    float squares = 0;
    for (int64_t i = threadIdx.x; i < width; i += blockDim.x) {
        squares += float(x[i]) * float(x[i]);
    }
    const float scale = rsqrtf(block_sum(squares) / width + eps);
    for (int64_t i = threadIdx.x; i < width; i += blockDim.x) {
        y[i] = float(x[i]) * scale * float(weight[i]);
    }
}

at::Tensor rmsnorm(const at::Tensor &input, const at::Tensor &weight, double eps) {
    TORCH_CHECK(input.is_cuda() && weight.device() == input.device(), "expected CUDA tensors");
    TORCH_CHECK(weight.dim() == 1 && weight.size(0) == input.size(-1), "the widths differ");
    const at::cuda::CUDAGuard guard(input.device());
    const at::Tensor x = input.contiguous(), w = weight.contiguous(), y = at::empty_like(x);
    if (x.numel() == 0) {
        return y;
    }
    cudaStream_t stream = at::cuda::getCurrentCUDAStream();
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "rmsnorm", [&] {
        rmsnorm_kernel<<<x.numel() / w.numel(), 256, 0, stream>>>(
            x.data_ptr<scalar_t>(), w.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), w.numel(), eps);
    });
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return y;
}

TORCH_LIBRARY(example, m) {
    m.def("rmsnorm(Tensor input, Tensor weight, float eps) -> Tensor");
}

TORCH_LIBRARY_IMPL(example, CUDA, m) {
    m.impl("rmsnorm", rmsnorm);
}
