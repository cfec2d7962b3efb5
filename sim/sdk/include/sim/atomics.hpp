// Atomics and cached loads. A thread gives way only where it waits, so plain accesses are atomic.
#pragma once

#include <type_traits>

#define ADA_SIM_ATOMIC(T, name, result)  \
    inline T name(T *address, T value) { \
        const T old = *address;          \
        *address = (result);             \
        return old;                      \
    }
#define ADA_SIM_ATOMIC_CAS(T)                             \
    inline T atomicCAS(T *address, T expected, T value) { \
        const T old = *address;                           \
        *address = old == expected ? value : old;         \
        return old;                                       \
    }
#define ADA_SIM_ATOMIC_ORDER(T)                             \
    ADA_SIM_ATOMIC(T, atomicMin, value < old ? value : old) \
    ADA_SIM_ATOMIC(T, atomicMax, value > old ? value : old)
#define ADA_SIM_ATOMIC_INTEGER(T)                                    \
    ADA_SIM_ATOMIC(T, atomicAdd, static_cast<T>(0ULL + old + value)) \
    ADA_SIM_ATOMIC(T, atomicExch, value)                             \
    ADA_SIM_ATOMIC(T, atomicAnd, (old & value))                      \
    ADA_SIM_ATOMIC(T, atomicOr, old | value)                         \
    ADA_SIM_ATOMIC(T, atomicXor, old ^ value)                        \
    ADA_SIM_ATOMIC_ORDER(T)                                          \
    ADA_SIM_ATOMIC_CAS(T)

ADA_SIM_ATOMIC_INTEGER(int)
ADA_SIM_ATOMIC_INTEGER(unsigned)
ADA_SIM_ATOMIC_INTEGER(unsigned long long)
ADA_SIM_ATOMIC_ORDER(long long)
ADA_SIM_ATOMIC_CAS(unsigned short)
ADA_SIM_ATOMIC(int, atomicSub, static_cast<int>(0U + old - value))
ADA_SIM_ATOMIC(unsigned, atomicSub, old - value)
ADA_SIM_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
ADA_SIM_ATOMIC(unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
ADA_SIM_ATOMIC(float, atomicAdd, old + value)
ADA_SIM_ATOMIC(double, atomicAdd, old + value)
ADA_SIM_ATOMIC(float, atomicExch, value)

template <class T> inline T __ldg(const T *address) {
    return *address;
}
