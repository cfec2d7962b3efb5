
/* What the headers in spares/ have in common. They define intrinsics of CUDA's that an SDK may
 * lack, in a namespace, and the driver brings out those that it does lack.
 *
 * Each is a template with an empty pack. That makes it a worse match than any function of its name
 * in the SDK or in the source, and leaves what it calls to be found when it is used. */
#define __TORCHADA_SPARE template <class... None> __attribute__((device)) inline
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `T` is a type */
#define __TORCHADA_SPARE_OF(T) template <class T, class... None> __attribute__((device)) inline
#define __TORCHADA_BOTH __attribute__((host, device)) inline

namespace __torchada {

template <class T, class... None> struct Later {
    typedef T type;
};

/* The same value, with a type that is not known until the template is used. */
template <class... None, class T> __TORCHADA_BOTH typename Later<T, None...>::type later(T value) {
    return value;
}

template <class To, class From> __TORCHADA_BOTH To bits(const From &from) {
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

template <class T> __TORCHADA_BOTH T least(T a, T b) {
    return b < a ? b : a;
}
template <class T> __TORCHADA_BOTH T most(T a, T b) {
    return b > a ? b : a;
}

enum Rounding { _rn, _rz, _rd, _ru, to_odd };

/* An integer as a float or a double, rounded in any way but to the nearest. Rounding to odd keeps
 * all that a second rounding, to fewer digits, needs. */
template <class Real, class Integer>
__TORCHADA_BOTH Real from_integer(Integer value, Rounding way) {
    const bool negative = value < 0;
    const unsigned long long size = negative ? 0ULL - value : value;
    const int digits = sizeof(Real) == sizeof(float) ? 24 : 53;
    const int dropped = size >> digits ? 64 - __builtin_clzll(size) - digits : 0;
    unsigned long long kept = size >> dropped;
    if (kept << dropped != size) {
        kept |= way == to_odd;
        kept += way == (negative ? _rd : _ru);
    }
    const Real result = Real(kept) * Real(1ULL << dropped);
    return negative ? -result : result;
}

} /* namespace __torchada */
