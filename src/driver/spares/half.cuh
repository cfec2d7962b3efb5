// Functions of half and bfloat16 numbers. The SDK converts them to float and back, and all else is
// done in float, which has enough digits for one more rounding to do no harm.
struct __half;
struct __half2;
struct __mt_bfloat16;
struct __mt_bfloat162;

namespace __torchada {

// A float, for which a call is looked up beside the type T, wherever the SDK's header has been
// read.
template <class T> struct Beside {
    float value;
    __TORCHADA_BOTH operator float() const {
        return value;
    }
};

template <class T, class... None> struct Format;
#define __TORCHADA_FORMAT(T, word)                        \
    template <class... None> struct Format<T, None...> {  \
        typedef typename Later<T, None...>::type One;     \
        typedef typename Later<T##2, None...>::type Two;  \
        static __TORCHADA_BOTH float wide(const One &a) { \
            return __##word##2float(a);                   \
        }                                                 \
        static __TORCHADA_BOTH One narrow(float x) {      \
            return __float2##word(Beside<One>{x});        \
        }                                                 \
    };
__TORCHADA_FORMAT(__half, half)
__TORCHADA_FORMAT(__mt_bfloat16, bfloat16)

template <class T, class... None> struct Narrow : Format<T, None...> {
    typedef Format<T, None...> F;
    typedef typename F::One One;
    typedef typename F::Two Two;

    static __TORCHADA_BOTH const One &one(const One &a) {
        return a; // NOLINT(bugprone-return-const-ref-from-parameter): used within the statement
    }
    static __TORCHADA_BOTH const One &low(const Two &a) {
        return reinterpret_cast<const One *>(&a)[0];
    }
    static __TORCHADA_BOTH const One &high(const Two &a) {
        return reinterpret_cast<const One *>(&a)[1];
    }
    static __TORCHADA_BOTH Two pair(const One &low, const One &high) {
        return Two(low, high);
    }

    // From the nearest number, it goes one step if that lies on the wrong side.
    static __TORCHADA_BOTH One rounded(float x, Rounding way) {
        const One nearest = F::narrow(x);
        const float error = F::wide(nearest) - x;
        const bool goes_down = way == _rd || (way == _rz && x > 0);
        if (way == _rn || !(goes_down ? error > 0 : error < 0)) {
            return nearest;
        }
        const int step = goes_down == (x > 0) ? -1 : 1;
        return bits<One>((unsigned short)(bits<unsigned short>(nearest) + step));
    }

    // It saturates. NaN gives 0, or for 64 bits the top bit alone.
    template <class Integer> static __TORCHADA_BOTH Integer to_integer(const One &a, Rounding way) {
        const float x = F::wide(a);
        const float whole = way == _rn   ? __builtin_rintf(x)
                            : way == _rd ? __builtin_floorf(x)
                            : way == _ru ? __builtin_ceilf(x)
                                         : __builtin_truncf(x);
        const Integer top = Integer(1ULL << (8 * sizeof(Integer) - 1));
        const Integer lowest = top < 0 ? top : 0;
        const Integer highest = Integer(~lowest);
        if (x != x) {
            return sizeof(Integer) == 8 ? top : 0;
        }
        return whole <= float(lowest) ? lowest : whole >= float(highest) ? highest : Integer(whole);
    }

    static __TORCHADA_BOTH float saturated(float x) {
        return x > 0 ? least(x, 1.0F) : 0;
    }
    static __TORCHADA_BOTH float extreme(float a, float b, bool greatest) {
        if (a != a || b != b) {
            return a + b;
        }
        const bool first_is_less = a < b || (a == b && __builtin_signbit(a));
        return first_is_less == greatest ? b : a;
    }
};

#define __TORCHADA_N(T) Narrow<T, None...>
#define __TORCHADA_ONE(T) typename Later<T, None...>::type
#define __TORCHADA_TWO(T) typename Later<T##2, None...>::type

// CUDA has some of these for the host too.
#define __TORCHADA_ANYWHERE template <class... None> __TORCHADA_BOTH
#define __TORCHADA_CONVERSIONS(T, word, name, Integer, way)                                \
    __TORCHADA_ANYWHERE Integer __##word##2##name##way(const T &a, None...) {              \
        return __TORCHADA_N(T)::template to_integer<Integer>(a, way);                      \
    }                                                                                      \
    __TORCHADA_ANYWHERE __TORCHADA_ONE(T) __##name##2##word##way(Integer value, None...) { \
        return __TORCHADA_N(T)::rounded(from_integer<float>(value, to_odd), way);          \
    }
#define __TORCHADA_ROUNDED(T, word, way)                                          \
    __TORCHADA_CONVERSIONS(T, word, short, short, way)                            \
    __TORCHADA_CONVERSIONS(T, word, ushort, unsigned short, way)                  \
    __TORCHADA_CONVERSIONS(T, word, int, int, way)                                \
    __TORCHADA_CONVERSIONS(T, word, uint, unsigned, way)                          \
    __TORCHADA_CONVERSIONS(T, word, ll, long long, way)                           \
    __TORCHADA_CONVERSIONS(T, word, ull, unsigned long long, way)                 \
    __TORCHADA_ANYWHERE __TORCHADA_ONE(T) __float2##word##way(float x, None...) { \
        return __TORCHADA_N(T)::rounded(x, way);                                  \
    }

// Each of these defines a function of single numbers, and one of pairs. `result` is a float, which
// is computed from the floats x and y.
#define __TORCHADA_UNARY(T, one, two, result)                         \
    __TORCHADA_SPARE __TORCHADA_ONE(T) one(const T &a, None...) {     \
        const auto x = __TORCHADA_N(T)::wide(a);                      \
        return __TORCHADA_N(T)::narrow(result);                       \
    }                                                                 \
    __TORCHADA_SPARE __TORCHADA_TWO(T) two(const T##2 & a, None...) { \
        typedef __TORCHADA_N(T) N;                                    \
        return N::pair(one(N::low(a)), one(N::high(a)));              \
    }
#define __TORCHADA_BINARY(T, one, two, result)                                        \
    __TORCHADA_SPARE __TORCHADA_ONE(T) one(const T &a, const T &b, None...) {         \
        typedef __TORCHADA_N(T) N;                                                    \
        const auto x = N::wide(a), y = N::wide(b);                                    \
        return N::narrow(result);                                                     \
    }                                                                                 \
    __TORCHADA_SPARE __TORCHADA_TWO(T) two(const T##2 & a, const T##2 & b, None...) { \
        typedef __TORCHADA_N(T) N;                                                    \
        return N::pair(one(N::low(a), N::low(b)), one(N::high(a), N::high(b)));       \
    }
// Here x is the SDK's fused product and sum.
#define __TORCHADA_FUSED(T, suffix, result)                                        \
    __TORCHADA_SPARE __TORCHADA_ONE(T)                                             \
        __hfma##suffix(const T &a, const T &b, const T &c, None...) {              \
        typedef __TORCHADA_N(T) N;                                                 \
        const auto x = N::wide(__hfma(N::one(a), N::one(b), N::one(c)));           \
        return N::narrow(result);                                                  \
    }                                                                              \
    __TORCHADA_SPARE __TORCHADA_TWO(T)                                             \
        __hfma2##suffix(const T##2 & a, const T##2 & b, const T##2 & c, None...) { \
        typedef __TORCHADA_N(T) N;                                                 \
        return N::pair(__hfma##suffix(N::low(a), N::low(b), N::low(c)),            \
                       __hfma##suffix(N::high(a), N::high(b), N::high(c)));        \
    }
#define __TORCHADA_ARITHMETIC(T, name, operation)                        \
    __TORCHADA_BINARY(T, __h##name##_rn, __h##name##2_rn, x operation y) \
    __TORCHADA_BINARY(T, __h##name##_sat, __h##name##2_sat, N::saturated(x operation y))

// A comparison of pairs gives a pair of ones and zeros, or a mask, or whether it holds for both.
#define __TORCHADA_TEST(T, name, result)                                                       \
    __TORCHADA_SPARE bool __h##name(const T &a, const T &b, None...) {                         \
        const auto x = __TORCHADA_N(T)::wide(a), y = __TORCHADA_N(T)::wide(b);                 \
        return result;                                                                         \
    }                                                                                          \
    __TORCHADA_SPARE unsigned __h##name##2_mask(const T##2 & a, const T##2 & b, None...) {     \
        typedef __TORCHADA_N(T) N;                                                             \
        return (__h##name(N::low(a), N::low(b)) ? 0xffffU : 0) |                               \
               (__h##name(N::high(a), N::high(b)) ? 0xffff0000U : 0);                          \
    }                                                                                          \
    __TORCHADA_SPARE __TORCHADA_TWO(T) __h##name##2(const T##2 & a, const T##2 & b, None...) { \
        typedef __TORCHADA_N(T) N;                                                             \
        const unsigned mask = __torchada::__h##name##2_mask < None... > (a, b);                \
        return N::pair(N::narrow(float(mask & 1U)), N::narrow(float(mask >> 31U)));            \
    }                                                                                          \
    __TORCHADA_SPARE bool __hb##name##2(const T##2 & a, const T##2 & b, None...) {             \
        return __torchada::__h##name##2_mask < None... > (a, b) == ~0U;                        \
    }
// With a u, it also holds if either is NaN.
#define __TORCHADA_TESTS(T, name, result) \
    __TORCHADA_TEST(T, name, result)      \
    __TORCHADA_TEST(T, name##u, x != x || y != y || (result))

#define __TORCHADA_MOVE(T, name, parameters, first, second) \
    __TORCHADA_SPARE __TORCHADA_TWO(T)                      \
    name parameters {                                       \
        typedef __TORCHADA_N(T) N;                          \
        return N::pair(first, second);                      \
    }

#define __TORCHADA_NARROW(T, word)                                                               \
    __TORCHADA_ROUNDED(T, word, _rn)                                                             \
    __TORCHADA_ROUNDED(T, word, _rz)                                                             \
    __TORCHADA_ROUNDED(T, word, _rd)                                                             \
    __TORCHADA_ROUNDED(T, word, _ru)                                                             \
    __TORCHADA_UNARY(T, hceil, h2ceil, __builtin_ceilf(x))                                       \
    __TORCHADA_UNARY(T, hrint, h2rint, __builtin_rintf(x))                                       \
    __TORCHADA_UNARY(T, htrunc, h2trunc, __builtin_truncf(x))                                    \
    __TORCHADA_UNARY(T, hlog2, h2log2, log2f(x))                                                 \
    __TORCHADA_UNARY(T, hlog10, h2log10, log10f(x))                                              \
    __TORCHADA_UNARY(T, hexp10, h2exp10, exp10f(x))                                              \
    __TORCHADA_UNARY(T, hsin, h2sin, sinf(x))                                                    \
    __TORCHADA_UNARY(T, hcos, h2cos, cosf(x))                                                    \
    __TORCHADA_UNARY(T, nan_or_zero, __hisnan2, float(x != x))                                   \
    __TORCHADA_ARITHMETIC(T, add, +)                                                             \
    __TORCHADA_ARITHMETIC(T, sub, -)                                                             \
    __TORCHADA_ARITHMETIC(T, mul, *)                                                             \
    __TORCHADA_BINARY(T, __hmax_nan, __hmax2_nan, N::extreme(x, y, true))                        \
    __TORCHADA_BINARY(T, __hmin_nan, __hmin2_nan, N::extreme(x, y, false))                       \
    __TORCHADA_FUSED(T, _sat, N::saturated(x))                                                   \
    __TORCHADA_FUSED(T, _relu, x <= 0 ? 0 : x)                                                   \
    __TORCHADA_TESTS(T, eq, x == y)                                                              \
    __TORCHADA_TESTS(T, ne, x < y || y < x)                                                      \
    __TORCHADA_TESTS(T, le, x <= y)                                                              \
    __TORCHADA_TESTS(T, ge, x >= y)                                                              \
    __TORCHADA_TESTS(T, lt, x < y)                                                               \
    __TORCHADA_TESTS(T, gt, x > y)                                                               \
    __TORCHADA_MOVE(T, __low2##word##2, (const T##2 & a, None...), N::low(a), N::low(a))         \
    __TORCHADA_MOVE(T, __high2##word##2, (const T##2 & a, None...), N::high(a), N::high(a))      \
    __TORCHADA_MOVE(T, __lowhigh2highlow, (const T##2 & a, None...), N::high(a), N::low(a))      \
    __TORCHADA_MOVE(T, __lows2##word##2, (const T##2 & a, const T##2 & b, None...), N::low(a),   \
                    N::low(b))                                                                   \
    __TORCHADA_MOVE(T, __highs2##word##2, (const T##2 & a, const T##2 & b, None...), N::high(a), \
                    N::high(b))                                                                  \
    /* The product of two complex numbers, and the sum of that and a third. */                   \
    __TORCHADA_MOVE(                                                                             \
        T, __hcmadd, (const T##2 & a, const T##2 & b, const T##2 & c, None...),                  \
        __hfma(__hneg(N::high(a)), N::high(b), __hfma(N::low(a), N::low(b), N::low(c))),         \
        __hfma(N::low(a), N::high(b), __hfma(N::high(a), N::low(b), N::high(c))))

__TORCHADA_NARROW(__half, half)
__TORCHADA_NARROW(__mt_bfloat16, bfloat16)

// The other conversions to 8 bits, by the SDK's from float. A double is first rounded to odd.
__TORCHADA_ANYWHERE float to_odd_float(double x) {
    const float nearest = float(x);
    const unsigned toward_zero =
        bits<unsigned>(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(x));
    return nearest == x || x != x ? nearest : bits<float>(toward_zero | 1U);
}
#define __TORCHADA_TO_FP8(Result, name, result)                                                   \
    template <class From, class Limit, class Kind, class... None>                                 \
    __TORCHADA_BOTH Result __musa_cvt_##name(const From &from, Limit limit, Kind kind, None...) { \
        const auto one = [&](float x) { return __musa_cvt_float_to_fp8(x, limit, kind); };        \
        return static_cast<Result>(result);                                                       \
    }
#define __TORCHADA_RAW(T, code) one(__TORCHADA_N(T)::wide(bits<__TORCHADA_ONE(T)>(code)))
__TORCHADA_TO_FP8(unsigned char, double_to_fp8, one(to_odd_float(from)))
__TORCHADA_TO_FP8(unsigned char, halfraw_to_fp8, __TORCHADA_RAW(__half, from))
__TORCHADA_TO_FP8(unsigned short, double2_to_fp8x2,
                  one(to_odd_float(from.x)) | one(to_odd_float(from.y)) << 8U)
#define __TORCHADA_RAW_PAIR(T) \
    __TORCHADA_RAW(T, bits<unsigned>(from)) | __TORCHADA_RAW(T, bits<unsigned>(from) >> 16U) << 8U
__TORCHADA_TO_FP8(unsigned short, halfraw2_to_fp8x2, __TORCHADA_RAW_PAIR(__half))
__TORCHADA_TO_FP8(unsigned short, bfloat16raw2_to_fp8x2, __TORCHADA_RAW_PAIR(__mt_bfloat16))

} // namespace __torchada
