// Intrinsics on the bits of integers and on addresses, and a few that are others by another name.
namespace __torchada {

// The shift is taken modulo 32; or with a c in the name, is at most 32.
#define __TORCHADA_FUNNEL(name, result)                                                    \
    __TORCHADA_SPARE unsigned name(unsigned low, unsigned high, unsigned shift, None...) { \
        const unsigned long long both = (unsigned long long)high << 32U | low;             \
        return unsigned(result);                                                           \
    }
__TORCHADA_FUNNEL(__funnelshift_l, both << (shift & 31U) >> 32U)
__TORCHADA_FUNNEL(__funnelshift_lc, both << least(shift, 32U) >> 32U)
__TORCHADA_FUNNEL(__funnelshift_r, both >> (shift & 31U))
__TORCHADA_FUNNEL(__funnelshift_rc, both >> least(shift, 32U))

// The place of the offset'th set bit, counted up or down from `base`; all ones if there is none.
__TORCHADA_SPARE unsigned __fns(unsigned mask, unsigned base, int offset, None...) {
    if (offset == 0) {
        return base < 32 && (mask >> base & 1U) ? base : ~0U;
    }
    const int step = offset > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step) {
        offset -= (mask >> place & 1U) ? step : 0;
        if (offset == 0) {
            return place;
        }
    }
    return ~0U;
}

__TORCHADA_SPARE int __hadd(int a, int b, None...) {
    return int((0LL + a + b) >> 1);
}

// Two halves times the low or the high two bytes, added to a sum.
#define __TORCHADA_DOT(name, first, T, Half, Byte, Halves, Bytes)              \
    __TORCHADA_SPARE T name(T a, T b, T sum, None...) {                        \
        const int low = Half(a) * Byte(b >> 8 * (first));                      \
        const int high = Half(a >> 16) * Byte(b >> (8 * (first) + 8));         \
        return T(unsigned(sum) + unsigned(low) + unsigned(high));              \
    }                                                                          \
    __TORCHADA_SPARE T name(const Halves &a, const Bytes &b, T sum, None...) { \
        return name(bits<T>(a), bits<T>(b), sum);                              \
    }
#define __TORCHADA_DOTS(T, Half, Byte, Halves, Bytes)                                    \
    __TORCHADA_DOT(__dp2a_lo, 0, T, Later<Half>::type, Later<Byte>::type, Halves, Bytes) \
    __TORCHADA_DOT(__dp2a_hi, 2, T, Later<Half>::type, Later<Byte>::type, Halves, Bytes) \
    __TORCHADA_SPARE T __dp4a(const Bytes &a, const Bytes &b, T sum, None...) {          \
        const Byte *x = (const Byte *)&a, *y = (const Byte *)&b;                         \
        return T(unsigned(sum) + x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3]); \
    }
__TORCHADA_DOTS(int, short, signed char, struct ::short2, struct ::char4)
__TORCHADA_DOTS(unsigned, unsigned short, unsigned char, struct ::ushort2, struct ::uchar4)

#define __TORCHADA_SIGNED_ATOMIC(name)                                                           \
    __TORCHADA_SPARE long long name(long long *address, long long value, None...) {              \
        return ::name(later<None...>((unsigned long long *)address), (unsigned long long)value); \
    }
#define __TORCHADA_SIGNED_ATOMICS(name)    \
    __TORCHADA_SIGNED_ATOMIC(name)         \
    __TORCHADA_SIGNED_ATOMIC(name##_block) \
    __TORCHADA_SIGNED_ATOMIC(name##_system)
__TORCHADA_SIGNED_ATOMICS(atomicAnd)
__TORCHADA_SIGNED_ATOMICS(atomicOr)
__TORCHADA_SIGNED_ATOMICS(atomicXor)

// Only shared memory has addresses of its own. In the other spaces the generic one will do.
#define __TORCHADA_SPACE(space)                                                              \
    __TORCHADA_SPARE __SIZE_TYPE__ __cvta_generic_to_##space(const void *address, None...) { \
        return (__SIZE_TYPE__)address;                                                       \
    }                                                                                        \
    __TORCHADA_SPARE void *__cvta_##space##_to_generic(__SIZE_TYPE__ address, None...) {     \
        return (void *)address;                                                              \
    }
__TORCHADA_SPACE(global)
__TORCHADA_SPACE(constant)
__TORCHADA_SPACE(grid_constant)
__TORCHADA_SPACE(local)

__TORCHADA_SPARE int __uni_sync(unsigned mask, int vote, None...) {
    const unsigned ayes = __ballot_sync(later<None...>(mask), vote);
    const unsigned nays = __ballot_sync(later<None...>(mask), !vote);
    return !ayes || !nays;
}

__TORCHADA_SPARE int syncthreads_count(bool vote, None...) {
    return __syncthreads_count(later<None...>(int(vote)));
}
__TORCHADA_SPARE bool syncthreads_and(bool vote, None...) {
    return __syncthreads_and(later<None...>(int(vote)));
}
__TORCHADA_SPARE bool syncthreads_or(bool vote, None...) {
    return __syncthreads_or(later<None...>(int(vote)));
}

// With no debugger, a breakpoint ends the kernel. No profiler counts the events.
__TORCHADA_SPARE void __brkpt(None...) {
    __builtin_trap();
}
__TORCHADA_SPARE void __prof_trigger(int, None...) {}

} // namespace __torchada
