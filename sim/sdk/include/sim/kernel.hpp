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
static constexpr int warpSize = __MUSA_ARCH__ <= 220 ? 128 : 32;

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

// mcc reads the first, and sets the second: 1 for the plain form of a source that also has a
// checked one, and 2 for that. It then points the plain form's uses of run_checked_form at the
// other's.
#ifdef __clang__
constexpr int built_by_clang = 1;
#define ADA_SIM_KEEP_APART __attribute__((noinline))
#else
#define ADA_SIM_KEEP_APART __attribute__((noipa))
#endif
constexpr int compiled_form = 0;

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
                if (compiled_form == 2) {
                    asm volatile("" ::: "memory"); // a report names the thread
                }
                Body own = body; // a thread may assign to its parameters
                own();
                if (__builtin_expect(ada_sim_here.split, 0)) {
                    return;
                }
            }
        }
    }
}

template <class Body> ADA_SIM_KEEP_APART void run_checked_form(const void *arguments) {
    if (compiled_form == 2) {
        run_threads<Body>(arguments);
    }
}

// A kernel's body becomes a lambda that holds copies of its parameters, and is handed to this.
template <class Body> void launch(const char *name, const Body &body) {
    ada_sim_launch_forms({name, __MUSA_ARCH__, run_threads<Body>,
                          [](void *arguments) { delete static_cast<Body *>(arguments); },
                          new Body(body)},
                         {compiled_form ? run_checked_form<Body> : nullptr, sizeof body});
}

// Each __shared__ variable is followed by one of these, in a function or outside any.
struct LocalShared {
    uint64_t block;
    template <class T> void begin(T &variable) {
        if (block != ada_sim_block_serial) {
            block = ada_sim_block_serial;
            ada_sim_shared_poison((void *)__builtin_addressof(variable), sizeof variable);
        }
    }
};

struct CommonShared {
    void *start;
    template <class T>
    explicit CommonShared(T &variable) : start((void *)__builtin_addressof(variable)) {
        ada_sim_shared_enlist(start, sizeof variable);
    }
    ~CommonShared() {
        ada_sim_shared_withdraw(start);
    }
};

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
