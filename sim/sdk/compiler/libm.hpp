// <math.h> for device code, as overloads beside the host's. They come down to the host's libm.
#pragma once

#define ADA_SIM_LIBM(Result, name, builtin, parameters, arguments) \
    static __device__ __forceinline__ Result name parameters {     \
        return __builtin_##builtin arguments;                      \
    }

// Each of these is given the name to define, the builtin, and the type.
#define ADA_SIM_OF_ONE(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x), (x))
#define ADA_SIM_OF_TWO(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x, T y), (x, y))
#define ADA_SIM_OF_THREE(name, builtin, T) \
    ADA_SIM_LIBM(T, name, builtin, (T x, T y, T z), (x, y, z))
#define ADA_SIM_TO_INT(name, builtin, T) ADA_SIM_LIBM(int, name, builtin, (T x), (x))
#define ADA_SIM_TO_LONG(name, builtin, T) ADA_SIM_LIBM(long, name, builtin, (T x), (x))
#define ADA_SIM_TO_LONG_LONG(name, builtin, T) ADA_SIM_LIBM(long long, name, builtin, (T x), (x))
#define ADA_SIM_WITH_INT(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x, int n), (x, n))
#define ADA_SIM_WITH_LONG(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x, long n), (x, n))
#define ADA_SIM_FREXP(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x, int *n), (x, n))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `T` is a type
#define ADA_SIM_MODF(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (T x, T * whole), (x, whole))
#define ADA_SIM_NAN(name, builtin, T) ADA_SIM_LIBM(T, name, builtin, (const char *), (""))
#define ADA_SIM_REMQUO(name, builtin, T) \
    ADA_SIM_LIBM(T, name, builtin, (T x, T y, int *n), (x, y, n))

// clang's header of <cmath> has the overload for float of the first kind, and not of the second.
#define ADA_SIM_IN_C(define, name) define(name, name, double) define(name##f, name##f, float)
#define ADA_SIM_IN_CXX_TOO(define, name) ADA_SIM_IN_C(define, name) define(name, name##f, float)

ADA_SIM_IN_C(ADA_SIM_OF_ONE, acos)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, asin)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, atan)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, ceil)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, cos)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, cosh)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, exp)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, fabs)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, floor)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, log)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, log10)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, sin)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, sinh)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, sqrt)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, tan)
ADA_SIM_IN_C(ADA_SIM_OF_ONE, tanh)
ADA_SIM_IN_C(ADA_SIM_OF_TWO, atan2)
ADA_SIM_IN_C(ADA_SIM_OF_TWO, fmod)
ADA_SIM_IN_C(ADA_SIM_OF_TWO, pow)
ADA_SIM_IN_C(ADA_SIM_WITH_INT, ldexp)
ADA_SIM_IN_C(ADA_SIM_FREXP, frexp)
ADA_SIM_IN_C(ADA_SIM_MODF, modf)
ADA_SIM_IN_C(ADA_SIM_NAN, nan)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, acosh)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, asinh)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, atanh)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, cbrt)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, erf)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, erfc)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, exp2)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, expm1)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, lgamma)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, log1p)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, log2)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, logb)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, nearbyint)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, rint)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, round)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, tgamma)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_ONE, trunc)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, copysign)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, fdim)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, fmax)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, fmin)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, hypot)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, nextafter)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_TWO, remainder)
ADA_SIM_IN_CXX_TOO(ADA_SIM_OF_THREE, fma)
ADA_SIM_IN_CXX_TOO(ADA_SIM_TO_INT, ilogb)
ADA_SIM_IN_CXX_TOO(ADA_SIM_TO_LONG, lrint)
ADA_SIM_IN_CXX_TOO(ADA_SIM_TO_LONG, lround)
ADA_SIM_IN_CXX_TOO(ADA_SIM_TO_LONG_LONG, llrint)
ADA_SIM_IN_CXX_TOO(ADA_SIM_TO_LONG_LONG, llround)
ADA_SIM_IN_CXX_TOO(ADA_SIM_WITH_INT, scalbn)
ADA_SIM_IN_CXX_TOO(ADA_SIM_WITH_LONG, scalbln)
ADA_SIM_IN_CXX_TOO(ADA_SIM_REMQUO, remquo)
ADA_SIM_OF_ONE(abs, abs, int)
ADA_SIM_OF_ONE(labs, labs, long)
ADA_SIM_OF_ONE(llabs, llabs, long long)

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define ADA_SIM_BEYOND_C(T, f)                                                  \
    static __device__ __forceinline__ T exp10##f(T x) {                         \
        return __builtin_pow##f(10, x);                                         \
    }                                                                           \
    static __device__ __forceinline__ void sincos##f(T x, T *sine, T *cosine) { \
        *sine = __builtin_sin##f(x);                                            \
        *cosine = __builtin_cos##f(x);                                          \
    }                                                                           \
    static __device__ __forceinline__ T powi##f(T x, int n) {                   \
        return static_cast<T>(__builtin_pow(x, n));                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
ADA_SIM_BEYOND_C(double, )
ADA_SIM_BEYOND_C(float, f)

// Bessel's functions have no builtins.
#define ADA_SIM_BESSEL(T, name, parameters, arguments)      \
    __device__ T ada_sim_libm_##name parameters asm(#name); \
    static __device__ __forceinline__ T name parameters {   \
        return ada_sim_libm_##name arguments;               \
    }
#define ADA_SIM_BESSELS(T, f, kind)           \
    ADA_SIM_BESSEL(T, kind##0##f, (T x), (x)) \
    ADA_SIM_BESSEL(T, kind##1##f, (T x), (x)) \
    ADA_SIM_BESSEL(T, kind##n##f, (int n, T x), (n, x))
ADA_SIM_BESSELS(double, , j)
ADA_SIM_BESSELS(double, , y)
ADA_SIM_BESSELS(float, f, j)
ADA_SIM_BESSELS(float, f, y)

// What clang's header of <cmath> classifies numbers with.
ADA_SIM_TO_INT(__isinff, isinf, float)
ADA_SIM_TO_INT(__isinf, isinf, double)
ADA_SIM_TO_INT(__isnanf, isnan, float)
ADA_SIM_TO_INT(__isnan, isnan, double)
ADA_SIM_TO_INT(__finitef, isfinite, float)
ADA_SIM_TO_INT(__isfinited, isfinite, double)
ADA_SIM_TO_INT(__signbitf, signbit, float)
ADA_SIM_TO_INT(__signbitd, signbit, double)
