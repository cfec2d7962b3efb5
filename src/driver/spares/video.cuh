// The video intrinsics, which work on the four bytes or the two halves of a word.
namespace __torchada {

template <class Part> struct Parts {
    static const unsigned width = 8 * sizeof(Part), mask = (1U << width) - 1;
    static const int lowest = Part(-1) < 0 ? -int(mask / 2) - 1 : 0;

    static __TORCHADA_BOTH int saturated(int value) {
        return most(least(value, lowest + int(mask)), +lowest);
    }
};

// `result` is computed from a part `a` of the first operand, and `b` of the second. `add` puts it
// into the word.
#define __TORCHADA_VIDEO(name, Part, parameters, second, result, add)                              \
    __TORCHADA_SPARE unsigned name parameters {                                                    \
        typedef Parts<Part> P;                                                                     \
        unsigned word = 0;                                                                         \
        for (unsigned shift = 0; shift < 32; shift += P::width) {                                  \
            const int a = static_cast<Part>(x >> shift), b = static_cast<Part>((second) >> shift); \
            const unsigned part = (static_cast<void>(b), result);                                  \
            word += (add);                                                                         \
        }                                                                                          \
        return word;                                                                               \
    }
#define __TORCHADA_OF_ONE(name, Part, result) \
    __TORCHADA_VIDEO(name, Part, (unsigned x, None...), 0U, result, (part & P::mask) << shift)
#define __TORCHADA_OF_TWO(name, Part, result)                                  \
    __TORCHADA_VIDEO(name, Part, (unsigned x, unsigned y, None...), y, result, \
                     (part & P::mask) << shift)
#define __TORCHADA_SUMMED(name, Part, result) \
    __TORCHADA_VIDEO(name, Part, (unsigned x, unsigned y, None...), y, result, part)

#define __TORCHADA_COMPARISON(name, Part, test)              \
    __TORCHADA_OF_TWO(__vcmp##name, Part, a test b ? -1 : 0) \
    __TORCHADA_OF_TWO(__vset##name, Part, a test b)

// `kind` is s or u, and `count` is 2 or 4.
#define __TORCHADA_WITH_SIGN(kind, count, Part)                               \
    __TORCHADA_OF_TWO(__vadd##kind##s##count, Part, P::saturated(a + b))      \
    __TORCHADA_OF_TWO(__vsub##kind##s##count, Part, P::saturated(a - b))      \
    __TORCHADA_OF_TWO(__vavg##kind##count, Part, (a + b + (a + b >= 0)) >> 1) \
    __TORCHADA_OF_TWO(__vmax##kind##count, Part, most(a, b))                  \
    __TORCHADA_OF_TWO(__vmin##kind##count, Part, least(a, b))                 \
    __TORCHADA_OF_TWO(__vabsdiff##kind##count, Part, most(a - b, b - a))      \
    __TORCHADA_SUMMED(__vsad##kind##count, Part, most(a - b, b - a))          \
    __TORCHADA_COMPARISON(ge##kind##count, Part, >=)                          \
    __TORCHADA_COMPARISON(gt##kind##count, Part, >)                           \
    __TORCHADA_COMPARISON(le##kind##count, Part, <=)                          \
    __TORCHADA_COMPARISON(lt##kind##count, Part, <)

#define __TORCHADA_ALL_VIDEO(count, Signed, Unsigned)                     \
    __TORCHADA_WITH_SIGN(s, count, Signed)                                \
    __TORCHADA_WITH_SIGN(u, count, Unsigned)                              \
    __TORCHADA_OF_ONE(__vabs##count, Signed, most(a, -a))                 \
    __TORCHADA_OF_ONE(__vabsss##count, Signed, P::saturated(most(a, -a))) \
    __TORCHADA_OF_ONE(__vneg##count, Signed, -a)                          \
    __TORCHADA_OF_ONE(__vnegss##count, Signed, P::saturated(-a))          \
    __TORCHADA_OF_TWO(__vadd##count, Unsigned, a + b)                     \
    __TORCHADA_OF_TWO(__vsub##count, Unsigned, a - b)                     \
    __TORCHADA_OF_TWO(__vhaddu##count, Unsigned, (a + b) >> 1)            \
    __TORCHADA_COMPARISON(eq##count, Unsigned, ==)                        \
    __TORCHADA_COMPARISON(ne##count, Unsigned, !=)

__TORCHADA_ALL_VIDEO(2, short, unsigned short)
// NOLINTNEXTLINE(bugprone-signed-char-misuse): the parts are signed numbers
__TORCHADA_ALL_VIDEO(4, signed char, unsigned char)

} // namespace __torchada
