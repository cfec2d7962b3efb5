// The functions that mcc calls from the device's code, as it makes that code run on the CPU. It
// finds each by its symbol, and changes nothing in them. A symbol has a dot in it, unless its
// function stands in for one that a program names.
#pragma once

#include <sim/kernel.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ADA_SIM_SUPPORT(Result, name, symbol, parameters)                              \
    __device__ inline Result ada_sim_support_##name parameters asm("ada_sim." symbol); \
    __device__ __attribute__((used, always_inline,                                     \
                              nodebug)) inline Result ada_sim_support_##name parameters
// NOLINTEND(bugprone-macro-parentheses)

// The ways to run a kernel's threads. `thread` unpacks the arguments, and calls the kernel.
using ada_sim_thread_function = void (*)(const void *arguments);

// The loop is compiled with the kernel, so that a thread costs no call. It has a copy of the
// arguments, which the compiler can keep in registers.
ADA_SIM_SUPPORT(void, run_block, "run.block",
                (ada_sim_thread_function thread, void *copy, size_t bytes, bool checked)) {
    __builtin_memcpy(copy, ada_sim_block.arguments, bytes);
    const uint3 size = ada_sim_block.size;
    __builtin_assume(size.x != 0);
    __builtin_assume(size.y != 0);
    __builtin_assume(size.z != 0);
    for (unsigned z = 0; z < size.z; z++) {
        ada_sim_running.index.z = z;
        for (unsigned y = 0; y < size.y; y++) {
            ada_sim_running.index.y = y;
            for (unsigned x = 0; x < size.x; x++) {
                ada_sim_running.index.x = x;
                if (checked) {
                    asm volatile("" ::: "memory"); // a report names the thread
                }
                thread(copy);
            }
        }
    }
    ada_sim_leave(0);
}

ADA_SIM_SUPPORT(void, run_thread, "run.thread",
                (ada_sim_thread_function thread, void *, size_t, bool checked)) {
    thread(ada_sim_block.arguments);
    ada_sim_leave(checked ? ada_sim_running.last_branch : 0);
}

// A thread's last branch shows where it returned.
ADA_SIM_SUPPORT(void, branch, "note.branch", (unsigned line)) {
    ada_sim_running.last_branch = line;
}

// Around a volatile access, the lanes of a warp move in step.
ADA_SIM_SUPPORT(void, step, "warp.step", (unsigned place)) {
    ada_sim_wait(ADA_SIM_FOR_STEP, place, 0, {"", 0});
}

// The addresses of the variables that move. A shared one is described as in exec/image.h.
ADA_SIM_SUPPORT(void *, shared, "find.shared", (const void *description)) {
    return ada_sim_block.shared + *static_cast<const uint64_t *>(description);
}
ADA_SIM_SUPPORT(void *, dynamic_shared, "find.dynamic", ()) {
    return ada_sim_block.dynamic_shared;
}
ADA_SIM_SUPPORT(void *, managed, "find.managed", (const void *place)) {
    return *static_cast<void *const *>(place);
}

// Instructions for which the CPU gives other values than a GPU, or ends the process. Each is named
// for its opcode and its type. A shift by the width or more moves every bit out.
#define ADA_SIM_INSTRUCTION(T, opcode, bits, result)                   \
    ADA_SIM_SUPPORT(T, opcode##bits, #opcode ".i" #bits, (T a, T b)) { \
        return result;                                                 \
    }
#define ADA_SIM_INSTRUCTIONS(Signed, Unsigned, bits)                                      \
    ADA_SIM_INSTRUCTION(Unsigned, shl, bits, b < (bits) ? a << b : 0)                     \
    ADA_SIM_INSTRUCTION(Unsigned, lshr, bits, b < (bits) ? a >> b : 0)                    \
    ADA_SIM_INSTRUCTION(Signed, ashr, bits, a >> (Unsigned(b) < (bits) ? b : (bits) - 1)) \
    ADA_SIM_INSTRUCTION(Unsigned, udiv, bits, b ? a / b : ~Unsigned(0))                   \
    ADA_SIM_INSTRUCTION(Unsigned, urem, bits, b ? a % b : ~Unsigned(0))                   \
    ADA_SIM_INSTRUCTION(Signed, sdiv, bits,                                               \
                        Unsigned(b) + 1 > 1 ? a / b                                       \
                        : b                 ? Signed(0 - Unsigned(a))                     \
                                            : -1)                                         \
    ADA_SIM_INSTRUCTION(Signed, srem, bits, Unsigned(b) + 1 > 1 ? a % b : b ? 0 : -1)
ADA_SIM_INSTRUCTIONS(int32_t, uint32_t, 32)
ADA_SIM_INSTRUCTIONS(int64_t, uint64_t, 64)

// These stand in for the functions whose names follow the prefix. mcc has clang make conversions
// saturate; a GPU does that at 32 bits, and then cuts the result short.
#define ADA_SIM_NARROWING(To, Wide, kind, to, From, from)                                \
    ADA_SIM_SUPPORT(To, kind##to##from, "llvm." #kind ".sat." #to "." #from, (From x)) { \
        return static_cast<To>(static_cast<Wide>(x));                                    \
    }
#define ADA_SIM_NARROWINGS(From, from)                           \
    ADA_SIM_NARROWING(int8_t, int32_t, fptosi, i8, From, from)   \
    ADA_SIM_NARROWING(int16_t, int32_t, fptosi, i16, From, from) \
    ADA_SIM_NARROWING(uint8_t, uint32_t, fptoui, i8, From, from) \
    ADA_SIM_NARROWING(uint16_t, uint32_t, fptoui, i16, From, from)
ADA_SIM_NARROWINGS(float, f32)
ADA_SIM_NARROWINGS(double, f64)

// The commonest of them is quicker with a branch that is seldom taken. A conversion of vectors is
// left as the CPU has it.
ADA_SIM_SUPPORT(int32_t, float_to_int, "llvm.fptosi.sat.i32.f32", (float x)) {
    using Float = float __attribute__((ext_vector_type(1)));
    using Int = int32_t __attribute__((ext_vector_type(1)));
    if (__builtin_expect(__builtin_fabsf(x) < 2147483648.0F, 1)) {
        return __builtin_convertvector(Float(x), Int).x;
    }
    return x != x ? 0 : x < 0 ? INT32_MIN : INT32_MAX;
}

ADA_SIM_SUPPORT(int, vprintf, "vprintf", (const char *format, const char *arguments)) {
    return ada_sim_print(format, arguments);
}

ADA_SIM_SUPPORT(void, trap, "llvm.trap", ()) {
    ada_sim_fail(nullptr, 0, "trapped");
}

ADA_SIM_SUPPORT(void, pure_virtual, "__cxa_pure_virtual", ()) {
    ada_sim_fail(nullptr, 0, "called a pure virtual function");
}
