// What the two 16-bit floating-point types have in common.
#pragma once

#include <musa_runtime.h>

#include <math.h>
#include <stdint.h>

namespace ada_sim {

// An IEEE 754 format of 16 bits, of which `fraction` follow the point.
template <int fraction> struct Format16 {
    static constexpr int bias = (1 << (14 - fraction)) - 1;
    static constexpr unsigned infinity = 0x7fffU >> fraction << fraction;

    // Rounds once, to the nearest; ties go to the even neighbour.
    static unsigned short encode(double value) {
        uint64_t wide = 0;
        __builtin_memcpy(&wide, &value, sizeof wide);
        if (value != value) {
            return 0x7fff;
        }
        const unsigned sign = static_cast<unsigned>(wide >> 48) & 0x8000;
        const int exponent = static_cast<int>(wide >> 52 & 0x7ff) - 1023 + bias;
        const int dropped = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
        if (dropped > 53) {
            return static_cast<unsigned short>(sign);
        }
        const uint64_t digits = (wide & ((1ULL << 52) - 1)) | 1ULL << 52;
        const uint64_t nudge = (1ULL << (dropped - 1)) - 1 + (digits >> dropped & 1);
        // The leading 1, and a carry out of the fraction, each add one to the exponent.
        const uint64_t size = ((digits + nudge) >> dropped) +
                              (static_cast<uint64_t>(exponent < 1 ? 0 : exponent - 1) << fraction);
        return static_cast<unsigned short>(sign | (size < infinity ? size : infinity));
    }

    static float decode(unsigned short narrow) {
        const unsigned size = narrow & 0x7fffU;
        const uint32_t wide = size << (23 - fraction) | (size >= infinity ? 0x7f800000U : 0);
        float value = 0;
        __builtin_memcpy(&value, &wide, sizeof value);
        value *= __builtin_ldexpf(1, 127 - bias);
        return narrow & 0x8000 ? -value : value;
    }
};

} // namespace ada_sim

#define ADA_SIM_FLOAT16_FROM(T, From) \
    T(From value) : __x(Format::encode(static_cast<double>(value))) {}

// The operators are friends, so that only an argument of the type finds them. Were they global,
// comparing two of torch's halves would be ambiguous; torch_musa's own kernels do that, with no
// macro to hide the SDK's operators.
#define ADA_SIM_FLOAT16_ASSIGNMENT(T, op)           \
    friend T &operator op## = (T & a, const T &b) { \
        return a = a op b;                          \
    }

#define ADA_SIM_FLOAT16_OPERATOR(T, op)                 \
    friend T operator op(const T &a, const T &b) {      \
        return T(double{float(a)} op double{float(b)}); \
    }                                                   \
    ADA_SIM_FLOAT16_ASSIGNMENT(T, op)

#define ADA_SIM_FLOAT16_PAIR_OPERATOR(T2, op)         \
    friend T2 operator op(const T2 &a, const T2 &b) { \
        return {a.x op b.x, a.y op b.y};              \
    }                                                 \
    ADA_SIM_FLOAT16_ASSIGNMENT(T2, op)

#define ADA_SIM_FLOAT16_COMPARISON(T, op)             \
    friend bool operator op(const T &a, const T &b) { \
        return float(a) op float(b);                  \
    }

#define ADA_SIM_FLOAT16_NAMED(Result, T, op, name) \
    inline Result __h##name(T a, T b) {            \
        return a op b;                             \
    }

#define ADA_SIM_FLOAT16_FOUR(define, T) define(T, +) define(T, -) define(T, *) define(T, /)

#define ADA_SIM_FLOAT16_FUNCTION(T, T2, one, two, result) \
    inline T one(T a) {                                   \
        const float x = a;                                \
        return T(result);                                 \
    }                                                     \
    inline T2 two(T2 a) {                                 \
        return {one(a.x), one(a.y)};                      \
    }

#define ADA_SIM_FLOAT16_PAIRWISE(T2, one, two) \
    inline T2 two(T2 a, T2 b) {                \
        return {one(a.x, b.x), one(a.y, b.y)}; \
    }

#ifdef __MUSACC__
#define ADA_SIM_FLOAT16_DEVICE(T, T2)         \
    ADA_SIM_SHUFFLES(T)                       \
    ADA_SIM_SHUFFLES(T2)                      \
    ADA_SIM_ATOMIC(T, atomicAdd, old + value) \
    ADA_SIM_ATOMIC(T2, atomicAdd, old + value)
#else
#define ADA_SIM_FLOAT16_DEVICE(T, T2)
#endif

// Defines the type T and the pair T2. `word` is how the names of functions spell the type.
#define ADA_SIM_FLOAT16(T, T2, word, fraction)                            \
    struct T##_raw {                                                      \
        unsigned short x;                                                 \
    };                                                                    \
    struct T {                                                            \
        using Format = ada_sim::Format16<fraction>;                       \
        T() = default;                                                    \
        constexpr T(const T##_raw &raw) : __x(raw.x) {}                   \
        ADA_SIM_FLOAT16_FROM(T, float)                                    \
        ADA_SIM_FLOAT16_FROM(T, double)                                   \
        ADA_SIM_FLOAT16_FROM(T, int)                                      \
        ADA_SIM_FLOAT16_FROM(T, unsigned)                                 \
        ADA_SIM_FLOAT16_FROM(T, long)                                     \
        ADA_SIM_FLOAT16_FROM(T, unsigned long)                            \
        ADA_SIM_FLOAT16_FROM(T, long long)                                \
        ADA_SIM_FLOAT16_FROM(T, unsigned long long)                       \
        operator float() const {                                          \
            return Format::decode(__x);                                   \
        }                                                                 \
        operator T##_raw() const {                                        \
            return {__x};                                                 \
        }                                                                 \
                                                                          \
        ADA_SIM_FLOAT16_FOUR(ADA_SIM_FLOAT16_OPERATOR, T)                 \
        ADA_SIM_FLOAT16_COMPARISON(T, ==)                                 \
        ADA_SIM_FLOAT16_COMPARISON(T, !=)                                 \
        ADA_SIM_FLOAT16_COMPARISON(T, <)                                  \
        ADA_SIM_FLOAT16_COMPARISON(T, <=)                                 \
        ADA_SIM_FLOAT16_COMPARISON(T, >)                                  \
        ADA_SIM_FLOAT16_COMPARISON(T, >=)                                 \
        friend T operator-(const T &a) {                                  \
            return -float(a);                                             \
        }                                                                 \
                                                                          \
    protected:                                                            \
        unsigned short __x;                                               \
    };                                                                    \
    struct alignas(4) T2 {                                                \
        T x, y;                                                           \
        T2() = default;                                                   \
        constexpr T2(const T &low, const T &high) : x(low), y(high) {}    \
        ADA_SIM_FLOAT16_FOUR(ADA_SIM_FLOAT16_PAIR_OPERATOR, T2)           \
    };                                                                    \
    ADA_SIM_FLOAT16_NAMED(T, T, +, add)                                   \
    ADA_SIM_FLOAT16_NAMED(T, T, -, sub)                                   \
    ADA_SIM_FLOAT16_NAMED(T, T, *, mul)                                   \
    ADA_SIM_FLOAT16_NAMED(T, T, /, div)                                   \
    ADA_SIM_FLOAT16_NAMED(bool, T, ==, eq)                                \
    ADA_SIM_FLOAT16_NAMED(bool, T, !=, neu)                               \
    ADA_SIM_FLOAT16_NAMED(bool, T, <, lt)                                 \
    ADA_SIM_FLOAT16_NAMED(bool, T, <=, le)                                \
    ADA_SIM_FLOAT16_NAMED(bool, T, >, gt)                                 \
    ADA_SIM_FLOAT16_NAMED(bool, T, >=, ge)                                \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, __hneg, __hneg2, -x)                  \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, __habs, __habs2, fabsf(x))            \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hexp, h2exp, expf(x))                 \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hexp2, h2exp2, exp2f(x))              \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hlog, h2log, logf(x))                 \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hsqrt, h2sqrt, sqrtf(x))              \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hrsqrt, h2rsqrt, 1 / sqrtf(x))        \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hrcp, h2rcp, 1 / x)                   \
    inline bool __hne(T a, T b) {                                         \
        return a < b || a > b;                                            \
    }                                                                     \
    inline bool __hisnan(T a) {                                           \
        return a != a;                                                    \
    }                                                                     \
    inline int __hisinf(T a) {                                            \
        return (float(a) == INFINITY) - (float(a) == -INFINITY);          \
    }                                                                     \
    inline T __hmax(T a, T b) {                                           \
        return fmaxf(a, b);                                               \
    }                                                                     \
    inline T __hmin(T a, T b) {                                           \
        return fminf(a, b);                                               \
    }                                                                     \
    inline T __hfma(T a, T b, T c) {                                      \
        return fma(double{float(a)}, double{float(b)}, double{float(c)}); \
    }                                                                     \
    inline T2 __hfma2(T2 a, T2 b, T2 c) {                                 \
        return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};            \
    }                                                                     \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hadd, __hadd2)                         \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hsub, __hsub2)                         \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmul, __hmul2)                         \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hdiv, __h2div)                         \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmax, __hmax2)                         \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmin, __hmin2)                         \
    inline T __float2##word(float a) {                                    \
        return a;                                                         \
    }                                                                     \
    inline T __float2##word##_rn(float a) {                               \
        return a;                                                         \
    }                                                                     \
    inline T __double2##word(double a) {                                  \
        return a;                                                         \
    }                                                                     \
    inline T __int2##word##_rn(int a) {                                   \
        return a;                                                         \
    }                                                                     \
    inline float __##word##2float(T a) {                                  \
        return a;                                                         \
    }                                                                     \
    inline T __ushort_as_##word(unsigned short a) {                       \
        return T##_raw{a};                                                \
    }                                                                     \
    inline T __short_as_##word(short a) {                                 \
        return T##_raw{static_cast<unsigned short>(a)};                   \
    }                                                                     \
    inline unsigned short __##word##_as_ushort(T a) {                     \
        return a.operator T##_raw().x;                                    \
    }                                                                     \
    inline short __##word##_as_short(T a) {                               \
        return static_cast<short>(__##word##_as_ushort(a));               \
    }                                                                     \
    inline T2 make_##word##2(T low, T high) {                             \
        return {low, high};                                               \
    }                                                                     \
    inline T2 __halves2##word##2(T low, T high) {                         \
        return {low, high};                                               \
    }                                                                     \
    inline T2 __##word##2##word##2(T a) {                                 \
        return {a, a};                                                    \
    }                                                                     \
    inline T2 __float2##word##2_rn(float a) {                             \
        return {a, a};                                                    \
    }                                                                     \
    inline T2 __floats2##word##2_rn(float low, float high) {              \
        return {low, high};                                               \
    }                                                                     \
    inline T2 __float22##word##2_rn(float2 a) {                           \
        return {a.x, a.y};                                                \
    }                                                                     \
    inline float2 __##word##22float2(T2 a) {                              \
        return {a.x, a.y};                                                \
    }                                                                     \
    inline T __low2##word(T2 a) {                                         \
        return a.x;                                                       \
    }                                                                     \
    inline T __high2##word(T2 a) {                                        \
        return a.y;                                                       \
    }                                                                     \
    inline float __low2float(T2 a) {                                      \
        return a.x;                                                       \
    }                                                                     \
    inline float __high2float(T2 a) {                                     \
        return a.y;                                                       \
    }                                                                     \
    ADA_SIM_FLOAT16_DEVICE(T, T2)
