// The built-in variables, and how a thread gives way to the next.
#pragma once

#include <sim/thread.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <type_traits>

// mcc takes it from the table of models.
static constexpr int warpSize = ADA_SIM_WARP_SIZE;

// Takes the brackets off a macro's argument.
#define ADA_SIM_LIST(...) __VA_ARGS__

// As a default argument, this is the caller's line.
#define ADA_SIM_CALLER ada_sim_site site = ::ada_sim::site_of_call()

// A line of the source, for messages.
struct ada_sim_site {
    const char *file;
    int line;
};

ADA_SIM_DEVICE_BEGIN

// As in clang, from which the real mcc comes, these are no uint3s. They have members that can be
// read, they convert, and they cannot be copied.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ADA_SIM_BUILT_IN_MEMBER(member, place)                                \
    __declspec(property(get = read_##member)) unsigned member;                \
    static __attribute__((always_inline, nodebug)) unsigned read_##member() { \
        return place.member;                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define ADA_SIM_BUILT_IN(name, place)                          \
    struct ada_sim_##name {                                    \
        ADA_SIM_BUILT_IN_MEMBER(x, place)                      \
        ADA_SIM_BUILT_IN_MEMBER(y, place)                      \
        ADA_SIM_BUILT_IN_MEMBER(z, place)                      \
        operator uint3() const {                               \
            return {x, y, z};                                  \
        }                                                      \
        operator dim3() const {                                \
            return {x, y, z};                                  \
        }                                                      \
        ada_sim_##name() = delete;                             \
        ada_sim_##name(const ada_sim_##name &) = delete;       \
        void operator=(const ada_sim_##name &) const = delete; \
        void operator&() const = delete;                       \
    };                                                         \
    extern const __device__ __attribute__((weak)) ada_sim_##name name;
ADA_SIM_BUILT_IN(threadIdx, ada_sim_running.index)
ADA_SIM_BUILT_IN(blockIdx, ada_sim_block.index)
ADA_SIM_BUILT_IN(blockDim, ada_sim_block.size)
ADA_SIM_BUILT_IN(gridDim, ada_sim_block.grid_size)

// The switch is in the compiler's folder, as IR.
void ada_sim_context_switch(void *from, void *to) asm("ada_sim.context.switch");
[[noreturn]] void ada_sim_context_jump(void *to) asm("ada_sim.context.jump");

// mcc changes nothing in a function with such a name, and the strict checks do not look into it.
#define ADA_SIM_OWN extern "C" inline __attribute__((always_inline, nodebug))

// Returns the thread's lane, once the wait is over.
ADA_SIM_OWN const ada_sim_lane *ada_sim_wait(ada_sim_reason reason, uint32_t who, uint64_t value,
                                             ada_sim_site site) {
    ada_sim_lane *self = ada_sim_running.lane;
    ada_sim_lane *next = self->next;
    self->wait = uint64_t{who} << 32U | static_cast<uint32_t>(site.line) << ADA_SIM_REASON_BITS |
                 static_cast<unsigned>(reason);
    self->file = site.file;
    if (reason != ADA_SIM_FOR_BLOCK) {
        self->value = value;
    }
    ada_sim_running.lane = next;
    ada_sim_running.index = next->index;
    ada_sim_context_switch(&self->context, &next->context);
    return ada_sim_running.lane;
}

// The running thread has returned, at that line if it is not 0. This does not.
ADA_SIM_OWN __attribute__((noreturn)) void ada_sim_leave(uint32_t line) {
    ada_sim_lane *self = ada_sim_running.lane;
    ada_sim_lane *next = self->next;
    self->wait = line << ADA_SIM_REASON_BITS | ADA_SIM_RETURNED;
    ada_sim_running.lane = next;
    ada_sim_running.index = next->index;
    ada_sim_context_jump(&next->context);
}

// The running thread's number in its block.
ADA_SIM_OWN unsigned ada_sim_thread_number() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

ADA_SIM_OWN unsigned ada_sim_block_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}

namespace ada_sim {

constexpr ada_sim_site site_of_call(const char *file = __builtin_FILE(),
                                    int line = __builtin_LINE()) {
    return {file, line};
}

[[noreturn]] inline void fail_at(ada_sim_site site, const char *what) {
    ada_sim_fail(site.file, site.line, what);
}

// The bytes of a value as another type, cut short or filled with zeros.
template <class To, class From> inline To bits(const From &from) {
    To to{};
    __builtin_memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

} // namespace ada_sim

[[noreturn]] inline void __trap(ADA_SIM_CALLER) {
    ada_sim::fail_at(site, "trapped");
}

__attribute__((const)) inline unsigned __isShared(const void *address) {
    return ada_sim_is_shared(address);
}

// The address of shared memory within its block's arena, which fits in 32 bits.
inline size_t __cvta_generic_to_shared(const void *address) {
    return static_cast<size_t>(static_cast<const unsigned char *>(address) - ada_sim_block.shared);
}
inline void *__cvta_shared_to_generic(size_t address) {
    return ada_sim_block.shared + address;
}

__attribute__((const)) inline unsigned __isGlobal(const void *address) {
    return !ada_sim_is_shared(address) && !ada_sim_is_local(address);
}

ADA_SIM_DEVICE_END
