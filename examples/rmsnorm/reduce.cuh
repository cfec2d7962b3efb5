#pragma once

__device__ inline float warp_sum(float value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, distance);
    }
    return value;
}

// Every thread of the block gets the sum.
__device__ inline float block_sum(float value) {
    __shared__ float of_warp[32];
    const int lane = threadIdx.x % warpSize;
    value = warp_sum(value);
    if (lane == 0) {
        of_warp[threadIdx.x / warpSize] = value;
    }
    __syncthreads();
    return warp_sum(lane < blockDim.x / warpSize ? of_warp[lane] : 0.0f);
}
