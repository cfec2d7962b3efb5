// What the two 16-bit floating-point types have in common.
#pragma once

#include <musa_runtime.h>
#include <sim/narrow.h>

#include <math.h>
#include <stdint.h>

namespace ada_sim {

template <unsigned fraction> struct Format16 {
    __host__ __device__ static unsigned short encode(double value,
                                                     ada_sim_rounding rounding = ADA_SIM_NEAREST) {
        return ada_sim_format_encode({15 - fraction, fraction}, value, rounding);
    }
    __host__ __device__ static float decode(unsigned short narrow) {
        return ada_sim_format_decode({15 - fraction, fraction}, narrow);
    }
};

} // namespace ada_sim

#define ADA_SIM_FLOAT16_FROM(T, From) \
    T(From value) : __x(Format::encode(static_cast<double>(value))) {}

// The operators are friends, so that only an argument of the type finds them. Were they global,
// comparing two of torch's halves would be ambiguous; torch_musa's own kernels do that, with no
// macro to hide the SDK's operators.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators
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
// NOLINTEND(bugprone-macro-parentheses)

#define ADA_SIM_FLOAT16_NAMED(Result, T, op, name) \
    inline Result __h##name(T a, T b) {            \
        return a op b;                             \
    }

#define ADA_SIM_FLOAT16_FOUR(define, T) define(T, +) define(T, -) define(T, *) define(T, /)

#define ADA_SIM_FLOAT16_SINGLE(T, name, result) \
    inline T name(T a) {                        \
        const float x = a;                      \
        return T(result);                       \
    }

#define ADA_SIM_FLOAT16_FUNCTION(T, T2, one, two, result) \
    ADA_SIM_FLOAT16_SINGLE(T, one, result)                \
    inline T2 two(T2 a) {                                 \
        return {one(a.x), one(a.y)};                      \
    }

#define ADA_SIM_FLOAT16_PAIRWISE(T2, one, two) \
    inline T2 two(T2 a, T2 b) {                \
        return {one(a.x, b.x), one(a.y, b.y)}; \
    }

#ifdef __MUSACC__
#define ADA_SIM_FLOAT16_TO_INTEGER(T, word, mode) \
    inline int __##word##2int##mode(T a) {        \
        return __float2int##mode(a);              \
    }                                             \
    inline unsigned __##word##2uint##mode(T a) {  \
        return __float2uint##mode(a);             \
    }
#define ADA_SIM_FLOAT16_DEVICE(T, T2, word)    \
    ADA_SIM_DEVICE_BEGIN                       \
    ADA_SIM_FLOAT16_TO_INTEGER(T, word, _rn)   \
    ADA_SIM_FLOAT16_TO_INTEGER(T, word, _rz)   \
    ADA_SIM_SHUFFLES(T)                        \
    ADA_SIM_SHUFFLES(T2)                       \
    ADA_SIM_ATOMIC(T, atomicAdd, old + value)  \
    ADA_SIM_ATOMIC(T2, atomicAdd, old + value) \
    ADA_SIM_DEVICE_END
#else
#define ADA_SIM_FLOAT16_DEVICE(T, T2, word)
#endif

#define ADA_SIM_FLOAT16_DIRECTED(T, name, rounding)     \
    inline T name(float a) {                            \
        return T##_raw{T::Format::encode(a, rounding)}; \
    }

// Defines the type T and the pair T2. `word` is how the names of functions spell the type.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define ADA_SIM_FLOAT16(T, T2, word, fraction)                                      \
    struct T##_raw {                                                                \
        unsigned short x;                                                           \
    };                                                                              \
    struct alignas(4) T2##_raw {                                                    \
        unsigned short x, y;                                                        \
    };                                                                              \
    struct T {                                                                      \
        using Format = ada_sim::Format16<fraction>;                                 \
        T() = default;                                                              \
        constexpr T(const T##_raw &raw) : __x(raw.x) {}                             \
        ADA_SIM_FLOAT16_FROM(T, float)                                              \
        ADA_SIM_FLOAT16_FROM(T, double)                                             \
        ADA_SIM_FLOAT16_FROM(T, int)                                                \
        ADA_SIM_FLOAT16_FROM(T, unsigned)                                           \
        ADA_SIM_FLOAT16_FROM(T, long)                                               \
        ADA_SIM_FLOAT16_FROM(T, unsigned long)                                      \
        ADA_SIM_FLOAT16_FROM(T, long long)                                          \
        ADA_SIM_FLOAT16_FROM(T, unsigned long long)                                 \
        operator float() const {                                                    \
            return Format::decode(__x);                                             \
        }                                                                           \
        operator T##_raw() const {                                                  \
            return {__x};                                                           \
        }                                                                           \
                                                                                    \
        ADA_SIM_FLOAT16_FOUR(ADA_SIM_FLOAT16_OPERATOR, T)                           \
        ADA_SIM_FLOAT16_COMPARISON(T, ==)                                           \
        ADA_SIM_FLOAT16_COMPARISON(T, !=)                                           \
        ADA_SIM_FLOAT16_COMPARISON(T, <)                                            \
        ADA_SIM_FLOAT16_COMPARISON(T, <=)                                           \
        ADA_SIM_FLOAT16_COMPARISON(T, >)                                            \
        ADA_SIM_FLOAT16_COMPARISON(T, >=)                                           \
        friend T operator-(const T &a) {                                            \
            return -float(a);                                                       \
        }                                                                           \
                                                                                    \
    protected:                                                                      \
        unsigned short __x;                                                         \
    };                                                                              \
    struct alignas(4) T2 {                                                          \
        T x, y;                                                                     \
        T2() = default;                                                             \
        constexpr T2(const T &low, const T &high) : x(low), y(high) {}              \
        constexpr T2(const T2##_raw &raw) : x(T##_raw{raw.x}), y(T##_raw{raw.y}) {} \
        operator T2##_raw() const {                                                 \
            return {x.operator T##_raw().x, y.operator T##_raw().x};                \
        }                                                                           \
        friend T2 operator-(const T2 &a) {                                          \
            return {-a.x, -a.y};                                                    \
        }                                                                           \
        ADA_SIM_FLOAT16_FOUR(ADA_SIM_FLOAT16_PAIR_OPERATOR, T2)                     \
    };                                                                              \
    ADA_SIM_FLOAT16_NAMED(T, T, +, add)                                             \
    ADA_SIM_FLOAT16_NAMED(T, T, -, sub)                                             \
    ADA_SIM_FLOAT16_NAMED(T, T, *, mul)                                             \
    ADA_SIM_FLOAT16_NAMED(T, T, /, div)                                             \
    ADA_SIM_FLOAT16_NAMED(bool, T, ==, eq)                                          \
    ADA_SIM_FLOAT16_NAMED(bool, T, !=, neu)                                         \
    ADA_SIM_FLOAT16_NAMED(bool, T, <, lt)                                           \
    ADA_SIM_FLOAT16_NAMED(bool, T, <=, le)                                          \
    ADA_SIM_FLOAT16_NAMED(bool, T, >, gt)                                           \
    ADA_SIM_FLOAT16_NAMED(bool, T, >=, ge)                                          \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, __hneg, __hneg2, -x)                            \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, __habs, __habs2, fabsf(x))                      \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hexp, h2exp, expf(x))                           \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hexp2, h2exp2, exp2f(x))                        \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hlog, h2log, logf(x))                           \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hsqrt, h2sqrt, sqrtf(x))                        \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hrsqrt, h2rsqrt, 1 / sqrtf(x))                  \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hrcp, h2rcp, 1 / x)                             \
    ADA_SIM_FLOAT16_SINGLE(T, hlog2, log2f(x))                                      \
    ADA_SIM_FLOAT16_SINGLE(T, hsin, sinf(x))                                        \
    ADA_SIM_FLOAT16_SINGLE(T, hcos, cosf(x))                                        \
    ADA_SIM_FLOAT16_FUNCTION(T, T2, hfloor, h2floor, floorf(x))                     \
    ADA_SIM_FLOAT16_SINGLE(T, htrunc, truncf(x))                                    \
    inline bool __hne(T a, T b) {                                                   \
        return a < b || a > b;                                                      \
    }                                                                               \
    inline bool __hisnan(T a) {                                                     \
        return a != a;                                                              \
    }                                                                               \
    inline int __hisinf(T a) {                                                      \
        return (float(a) == INFINITY) - (float(a) == -INFINITY);                    \
    }                                                                               \
    inline T __hmax(T a, T b) {                                                     \
        return fmaxf(a, b);                                                         \
    }                                                                               \
    inline T __hmin(T a, T b) {                                                     \
        return fminf(a, b);                                                         \
    }                                                                               \
    inline T __hfma(T a, T b, T c) {                                                \
        return fma(double{float(a)}, double{float(b)}, double{float(c)});           \
    }                                                                               \
    inline T2 __hfma2(T2 a, T2 b, T2 c) {                                           \
        return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                      \
    }                                                                               \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hadd, __hadd2)                                   \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hsub, __hsub2)                                   \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmul, __hmul2)                                   \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hdiv, __h2div)                                   \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmax, __hmax2)                                   \
    ADA_SIM_FLOAT16_PAIRWISE(T2, __hmin, __hmin2)                                   \
    inline T __float2##word(float a) {                                              \
        return a;                                                                   \
    }                                                                               \
    inline T __float2##word##_rn(float a) {                                         \
        return a;                                                                   \
    }                                                                               \
    inline T __double2##word(double a) {                                            \
        return a;                                                                   \
    }                                                                               \
    inline T __int2##word##_rn(int a) {                                             \
        return a;                                                                   \
    }                                                                               \
    inline float __##word##2float(T a) {                                            \
        return a;                                                                   \
    }                                                                               \
    inline T __ushort_as_##word(unsigned short a) {                                 \
        return T##_raw{a};                                                          \
    }                                                                               \
    inline T __short_as_##word(short a) {                                           \
        return T##_raw{static_cast<unsigned short>(a)};                             \
    }                                                                               \
    inline unsigned short __##word##_as_ushort(T a) {                               \
        return a.operator T##_raw().x;                                              \
    }                                                                               \
    inline short __##word##_as_short(T a) {                                         \
        return static_cast<short>(__##word##_as_ushort(a));                         \
    }                                                                               \
    inline T2 make_##word##2(T low, T high) {                                       \
        return {low, high};                                                         \
    }                                                                               \
    inline T2 __halves2##word##2(T low, T high) {                                   \
        return {low, high};                                                         \
    }                                                                               \
    inline T2 __##word##2##word##2(T a) {                                           \
        return {a, a};                                                              \
    }                                                                               \
    inline T2 __float2##word##2_rn(float a) {                                       \
        return {a, a};                                                              \
    }                                                                               \
    inline T2 __floats2##word##2_rn(float low, float high) {                        \
        return {low, high};                                                         \
    }                                                                               \
    inline T2 __float22##word##2_rn(float2 a) {                                     \
        return {a.x, a.y};                                                          \
    }                                                                               \
    inline float2 __##word##22float2(T2 a) {                                        \
        return {a.x, a.y};                                                          \
    }                                                                               \
    inline T __low2##word(T2 a) {                                                   \
        return a.x;                                                                 \
    }                                                                               \
    inline T __high2##word(T2 a) {                                                  \
        return a.y;                                                                 \
    }                                                                               \
    inline float __low2float(T2 a) {                                                \
        return a.x;                                                                 \
    }                                                                               \
    inline float __high2float(T2 a) {                                               \
        return a.y;                                                                 \
    }                                                                               \
    ADA_SIM_FLOAT16_DIRECTED(T, __float2##word##_rz, ADA_SIM_TO_ZERO)
// NOLINTEND(bugprone-macro-parentheses)
