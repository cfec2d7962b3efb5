// What mcc's rewriting of kernels and launches calls, and the built-in variables.
#pragma once

#include <sim/launch.h>

#include <cassert>
#include <cstdio>
#include <cstring>

static constexpr const uint3 &threadIdx = ada_sim_here.thread;
static constexpr const uint3 &blockIdx = ada_sim_this_block.index;
static constexpr const uint3 &blockDim = ada_sim_this_block.size;
static constexpr const uint3 &gridDim = ada_sim_this_block.grid_size;
static constexpr int warpSize = ADA_SIM_WARP;

// As a default argument, this is the caller's line.
#define ADA_SIM_CALLER ada_sim_site site = ::ada_sim::site_of_call()

namespace ada_sim {

constexpr ada_sim_site site_of_call(const char *file = __builtin_FILE(),
                                    int line = __builtin_LINE()) {
    return {file, line};
}

// The bytes of a value as another type, cut short or filled with zeros.
template <class To, class From> inline To bits(const From &from) {
    To to{};
    __builtin_memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// `kernel<<<shape>>>(arguments)` becomes `(Shape(shape), kernel(arguments))`.
struct Shape : ada_sim_shape {
    Shape(dim3 blocks, dim3 threads, size_t bytes = 0, musaStream_t queue = nullptr)
        : ada_sim_shape{blocks, threads, bytes, queue, false, nullptr} {
        ada_sim_shape_push(this);
    }
    Shape(const Shape &) = delete;
    ~Shape() {
        ada_sim_shape_pop();
    }
};

// The loop is compiled with the kernel, so that a thread costs no call.
template <class Body> void run_threads(const void *arguments) {
    const Body body = *static_cast<const Body *>(arguments);
    const uint3 size = blockDim;
    for (uint3 at = threadIdx; at.z < size.z; at.z++, at.y = 0) {
        for (; at.y < size.y; at.y++, at.x = 0) {
            ada_sim_here.thread = at;
#pragma GCC unroll 2
            for (; at.x < size.x; at.x++) {
                ada_sim_here.thread.x = at.x;
                Body own = body; // a thread may assign to its parameters
                own();
                if (__builtin_expect(ada_sim_here.split, 0)) {
                    return;
                }
            }
        }
    }
}

// A kernel's body becomes a lambda that holds copies of its parameters, and is handed to this.
template <class Body> void launch(const char *name, const Body &body) {
    ada_sim_launch({name, __MUSA_ARCH__, run_threads<Body>,
                    [](void *arguments) { delete static_cast<Body *>(arguments); },
                    new Body(body)});
}

// `extern __shared__ T name[]` becomes a reference that is bound to this.
struct DynamicShared {
    template <class Array> operator Array &() const {
        return *reinterpret_cast<Array *>(ada_sim_dynamic_shared);
    }
};

} // namespace ada_sim

[[noreturn]] inline void __trap(ADA_SIM_CALLER) {
    ada_sim_trap(site);
}
