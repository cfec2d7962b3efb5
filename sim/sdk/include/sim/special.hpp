// The device's functions that libm lacks.
#pragma once

#include <sim/math.hpp>

ADA_SIM_DEVICE_BEGIN

namespace ada_sim {

// Whole and half turns give exact results.
inline double sine_of_half_turns(double x) {
    const double turn = remainder(x, 2.0);
    return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

inline double cosine_of_half_turns(double x) {
    return sine_of_half_turns(0.5 - fabs(remainder(x, 2.0)));
}

inline double inverse_of_erf(double wanted) {
    if (!(fabs(wanted) < 0.5)) {
        return copysign(ada_sim_inverse_of_erfc(1 - fabs(wanted)), wanted);
    }
    double x = wanted;
    for (int step = 0; step < 6; step++) {
        x -= (erf(x) - wanted) * exp(x * x) / M_2_SQRTPI;
    }
    return x;
}

} // namespace ada_sim

#define ADA_SIM_SPECIAL(name, result)  \
    ADA_SIM_MATH(double, name, result) \
    ADA_SIM_MATH(float, name##f, static_cast<float>(name(x)))
ADA_SIM_SPECIAL(sinpi, ada_sim::sine_of_half_turns(x))
ADA_SIM_SPECIAL(cospi, ada_sim::cosine_of_half_turns(x))
ADA_SIM_SPECIAL(rcbrt, 1 / cbrt(x))
ADA_SIM_SPECIAL(erfinv, ada_sim::inverse_of_erf(x))
ADA_SIM_SPECIAL(erfcinv, ada_sim_inverse_of_erfc(x))
ADA_SIM_SPECIAL(normcdfinv, -M_SQRT2 *ada_sim_inverse_of_erfc(2 * x))

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define ADA_SIM_SPECIAL_OF_SEVERAL(T, f)                                      \
    inline void sincospi##f(T x, T *sine, T *cosine) {                        \
        *sine = sinpi##f(x);                                                  \
        *cosine = cospi##f(x);                                                \
    }                                                                         \
    inline T rhypot##f(T x, T y) {                                            \
        return 1 / hypot##f(x, y);                                            \
    }                                                                         \
    inline T norm3d##f(T x, T y, T z) {                                       \
        return static_cast<T>(hypot(hypot(double{x}, double{y}), double{z})); \
    }                                                                         \
    inline T rnorm3d##f(T x, T y, T z) {                                      \
        return 1 / norm3d##f(x, y, z);                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)
ADA_SIM_SPECIAL_OF_SEVERAL(float, f)
ADA_SIM_SPECIAL_OF_SEVERAL(double, )

ADA_SIM_DEVICE_END
