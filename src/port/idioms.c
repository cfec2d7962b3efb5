/* nvcc makes sure that an operand's type has the size and the kind that its constraint names, so
 * the casts here change no bits. Where an operand is needed twice, a lambda evaluates it once. */
#include "port/idioms.h"

#include "base/text.h"

#include <stdlib.h>

typedef struct {
    /* {a,b} is either; an alternative may be empty. */
    const char *opcode;
    /* What each argument must be: "=rf" an output with one of those constraints, "r" an input (for
     * r, an integer too), "[l" an address, "#31" that number, "%name" that special register. */
    const char *arguments;
    /* $0 is the first argument, and so on. */
    const char *code;
} idiom;

#define LANE "((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32u)"
#define SPECIAL(name, code) {"mov.{u32,s32,b32}", "=r %" name, "$0 = " code}
#define AXES(name, variable)                                              \
    SPECIAL(name ".x", variable ".x"), SPECIAL(name ".y", variable ".y"), \
        SPECIAL(name ".z", variable ".z")
#define APPROXIMATE(name, function) {name ".approx{,.ftz}.f32", "=f f", "$0 = " function "$1"}
#define SHUFFLE(mode, clamp, function)                                                      \
    {"shfl.sync." mode ".b32", "=r r r #" clamp " r", "$0 = " function "($4, $1, $2, 32)"}, \
        {"shfl.sync." mode ".b32", "=f f r #" clamp " r", "$0 = " function "($4, $1, $2, 32)"}
#define LOAD(opcode, after)                                                                     \
    {opcode ".{u32,s32,b32,f32}", "=rf [l", "$0 = *(const volatile __typeof__$0 *)$1" after}, { \
        opcode ".{u64,s64,b64,f64}", "=ld [l", "$0 = *(const volatile __typeof__$0 *)$1" after  \
    }
#define STORE_AS(opcode, letter, type, before) \
    {opcode, "[l " letter, before "*(volatile " type " *)$0 = (" type ")$1"}
#define STORE(opcode, before)                                                 \
    STORE_AS(opcode ".{u32,s32,b32}", "r", "unsigned", before),               \
        STORE_AS(opcode ".{u64,s64,b64}", "l", "unsigned long long", before), \
        STORE_AS(opcode ".{f32,b32}", "f", "float", before),                  \
        STORE_AS(opcode ".{f64,b64}", "d", "double", before)

/* A vector becomes one access for each element, so the volatile ones, which promise a single
 * access, are left out. The address is read before any output is written. */
#define CACHED_LOAD "ld{,.global}{,.ca,.cg,.cs,.cv,.nc}"
#define CACHED_STORE "st{,.global}{,.wb,.cg,.cs,.wt}"
#define VECTORS(types, letter, type)                                                              \
    {CACHED_LOAD ".v2." types, "=" letter " =" letter " [l",                                      \
     "[](auto &a_, auto &b_, const volatile " type " *p_) { " type " x_ = p_[0], y_ = p_[1]; "    \
     "a_ = x_; b_ = y_; }($0, $1, (const volatile " type " *)$2)"},                               \
        {CACHED_LOAD ".v4." types, "=" letter " =" letter " =" letter " =" letter " [l",          \
         "[](auto &a_, auto &b_, auto &c_, auto &d_, const volatile " type " *p_) { " type        \
         " x_ = p_[0], y_ = p_[1], z_ = p_[2], w_ = p_[3]; a_ = x_; b_ = y_; c_ = z_; d_ = w_; }" \
         "($0, $1, $2, $3, (const volatile " type " *)$4)"},                                      \
        {CACHED_STORE ".v2." types, "[l " letter " " letter,                                      \
         "[](volatile " type " *p_, " type " a_, " type " b_) { p_[0] = a_; p_[1] = b_; }"        \
         "((volatile " type " *)$0, $1, $2)"},                                                    \
        {CACHED_STORE ".v4." types, "[l " letter " " letter " " letter " " letter,                \
         "[](volatile " type " *p_, " type " a_, " type " b_, " type " c_, " type " d_) { "       \
         "p_[0] = a_; p_[1] = b_; p_[2] = c_; p_[3] = d_; }((volatile " type                      \
         " *)$0, $1, $2, $3, $4)"}

/* Conversions. The 16-bit floats are done in integers, as the source may include no header for
 * them. */
#define ROUNDINGS(X, ...)                                                      \
    X("rni", "rn", "rint", __VA_ARGS__), X("rzi", "rz", "trunc", __VA_ARGS__), \
        X("rmi", "rd", "floor", __VA_ARGS__), X("rpi", "ru", "ceil", __VA_ARGS__)
#define TO_INTEGER(mode, suffix, function, type, letter, name)                                   \
    {"cvt." mode "{,.sat}." type ".f32", "=" letter " f", "$0 = __float2" name "_" suffix "$1"}, \
        {"cvt." mode "{,.sat}." type ".f64", "=" letter " d",                                    \
         "$0 = __double2" name "_" suffix "$1"}
#define TO_NARROW(mode, suffix, function, type, low, high)                     \
    {"cvt." mode "{,.sat}." type ".f32", "=rh f",                              \
     "$0 = [](int i_) { return i_ < " low " ? " low " : i_ > " high " ? " high \
     " : i_; }(__float2int_" suffix "$1)"}
#define TO_WHOLE(mode, suffix, function, unused)                \
    {"cvt." mode ".f32.f32", "=f f", "$0 = ::" function "f$1"}, \
        {"cvt." mode ".f64.f64", "=d d", "$0 = ::" function "$1"}
#define CAST(types, arguments, to, from) {"cvt" types, arguments, "$0 = (" to ")(" from ")$1"}
#define TO_HALF                                                                                    \
    "[](float f_) { unsigned x_ = __float_as_uint(f_) & 0x7fffffffu, s_ = __float_as_uint(f_) >> " \
    "16 & 0x8000u; "                                                                               \
    "return x_ > 0x7f800000u ? 0x7fffu : s_ | (x_ >= 0x477ff000u ? 0x7c00u : x_ < 0x38800000u ? "  \
    "(unsigned)::rintf(__uint_as_float(x_) * 16777216.0f) : (x_ - 0x37fff001u + (x_ >> 13 & 1)) "  \
    ">> 13); }"
#define TO_BFLOAT                                                                                  \
    "[](float f_) { unsigned x_ = __float_as_uint(f_); return (x_ & 0x7fffffffu) > 0x7f800000u ? " \
    "0x7fffu : "                                                                                   \
    "(x_ + 0x7fffu + (x_ >> 16 & 1)) >> 16; }"

static const idiom idioms[] = {
    ROUNDINGS(TO_INTEGER, "s32", "r", "int"),
    ROUNDINGS(TO_INTEGER, "u32", "r", "uint"),
    ROUNDINGS(TO_INTEGER, "s64", "l", "ll"),
    ROUNDINGS(TO_INTEGER, "u64", "l", "ull"),
    ROUNDINGS(TO_NARROW, "s8", "-128", "127"),
    ROUNDINGS(TO_NARROW, "u8", "0", "255"),
    ROUNDINGS(TO_NARROW, "s16", "-32768", "32767"),
    ROUNDINGS(TO_NARROW, "u16", "0", "65535"),
    ROUNDINGS(TO_WHOLE, ),
    CAST(".rn.f32.s32", "=f r", "float", "int"),
    CAST(".rn.f32.u32", "=f r", "float", "unsigned"),
    CAST(".rn.f32.s64", "=f l", "float", "long long"),
    CAST(".rn.f32.u64", "=f l", "float", "unsigned long long"),
    CAST(".rn.f32.f64", "=f d", "float", "double"),
    CAST(".f64.f32", "=d f", "double", "float"),
    CAST(".{s64,u64}.s32", "=l r", "long long", "int"),
    CAST(".{s64,u64}.u32", "=l r", "long long", "unsigned"),
    CAST(".{s32,u32}.{s64,u64}", "=r l", "unsigned", "unsigned long long"),
    {"cvt.sat.f32.f32", "=f f", "$0 = __saturatef$1"},
    {"cvt.rn.f16.f32", "=h f", "$0 = " TO_HALF "$1"},
    {"cvt.rn.bf16.f32", "=h f", "$0 = " TO_BFLOAT "$1"},
    {"cvt.rn.f16x2.f32", "=r f f", "$0 = " TO_HALF "$1 << 16 | " TO_HALF "$2"},
    {"cvt.rn.bf16x2.f32", "=r f f", "$0 = " TO_BFLOAT "$1 << 16 | " TO_BFLOAT "$2"},
    {"cvt.f32.bf16", "=f h", "$0 = __uint_as_float((unsigned)(unsigned short)$1 << 16)"},
    {"cvt.f32.f16", "=f h",
     "$0 = [](unsigned h_) { unsigned m_ = h_ & 0x7fffu; return __uint_as_float((h_ & 0x8000u) << "
     "16 | "
     "(m_ < 0x400u ? __float_as_uint(m_ / 16777216.0f) : (m_ << 13) + (m_ < 0x7c00u ? 0x38000000u "
     ": 0x70000000u))); }((unsigned short)$1)"},
    {"cvt.rna.tf32.f32", "=r f",
     "$0 = [](unsigned x_) { return (x_ & 0x7fffffffu) < 0x7f800000u ? (x_ + 0x1000u) & ~0x1fffu : "
     "x_; }(__float_as_uint$1)"},

    SPECIAL("laneid", LANE),
    SPECIAL("lanemask_eq", "1u << " LANE),
    SPECIAL("lanemask_lt", "(1u << " LANE ") - 1u"),
    SPECIAL("lanemask_le", "(2u << " LANE ") - 1u"),
    SPECIAL("lanemask_gt", "~((2u << " LANE ") - 1u)"),
    SPECIAL("lanemask_ge", "~((1u << " LANE ") - 1u)"),
    AXES("tid", "threadIdx"),
    AXES("ntid", "blockDim"),
    AXES("ctaid", "blockIdx"),
    AXES("nctaid", "gridDim"),
    {"mov.{u32,s32,b32}", "=r r", "$0 = $1"},
    {"mov.b64", "=l r r", "$0 = (unsigned)$1 | (unsigned long long)(unsigned)$2 << 32"},

    APPROXIMATE("ex2", "::exp2f"),
    APPROXIMATE("lg2", "::log2f"),
    APPROXIMATE("sin", "::sinf"),
    APPROXIMATE("cos", "::cosf"),
    APPROXIMATE("tanh", "::tanhf"),
    APPROXIMATE("sqrt", "::sqrtf"),
    APPROXIMATE("rsqrt", "::rsqrtf"),
    APPROXIMATE("rcp", "1.0f / "),
    {"div.{approx,full}{,.ftz}.f32", "=f f f", "$0 = $1 / $2"},
    {"fma.rn.f32", "=f f f f", "$0 = ::fmaf($1, $2, $3)"},

    {"popc.b32", "=r r", "$0 = __popc((unsigned)$1)"},
    {"clz.b32", "=r r", "$0 = __clz((int)$1)"},
    {"brev.b32", "=r r", "$0 = __brev((unsigned)$1)"},
    {"mul.hi.u32", "=r r r",
     "$0 = (unsigned)((unsigned long long)(unsigned)$1 * (unsigned)$2 >> 32)"},
    {"mul.wide.u32", "=l r r", "$0 = (unsigned long long)(unsigned)$1 * (unsigned)$2"},
    {"bfe.u32", "=r r r r",
     "$0 = [](unsigned a_, unsigned p_, unsigned n_) { return p_ > 31 ? 0u : a_ >> p_ & "
     "(n_ > 31 ? ~0u : (1u << n_) - 1u); }($1, $2 & 255, $3 & 255)"},
    {"bfi.b32", "=r r r r r",
     "$0 = [](unsigned a_, unsigned b_, unsigned p_, unsigned n_) { return p_ > 31 ? b_ : b_ ^ "
     "((b_ ^ a_ << p_) & (n_ > 31 ? ~0u : (1u << n_) - 1u) << p_); }($1, $2, $3 & 255, $4 & 255)"},
    {"lop3.b32", "=r r r r r",
     "$0 = [](unsigned a_, unsigned b_, unsigned c_, unsigned t_) { unsigned d_ = 0; "
     "for (int i_ = 0; i_ < 8; i_++) d_ |= t_ >> i_ & 1 ? (i_ & 4 ? a_ : ~a_) & "
     "(i_ & 2 ? b_ : ~b_) & (i_ & 1 ? c_ : ~c_) : 0u; return d_; }($1, $2, $3, $4)"},
    /* Not __byte_perm, which ignores the selector bit that spreads a byte's sign. */
    {"prmt.b32", "=r r r r",
     "$0 = [](unsigned a_, unsigned b_, unsigned s_) { unsigned d_ = 0; "
     "for (int i_ = 0; i_ < 4; i_++, s_ >>= 4) { unsigned v_ = (s_ & 4 ? b_ : a_) >> 8 * (s_ & 3) "
     "& 255; d_ |= (s_ & 8 ? (v_ >> 7) * 255 : v_) << 8 * i_; } return d_; }($1, $2, $3)"},

    SHUFFLE("bfly", "31", "__shfl_xor_sync"),
    SHUFFLE("down", "31", "__shfl_down_sync"),
    SHUFFLE("up", "0", "__shfl_up_sync"),
    SHUFFLE("idx", "31", "__shfl_sync"),

    /* Volatile accesses are at least as strong as every cache hint. */
    LOAD("ld{,.volatile,.relaxed.gpu,.relaxed.sys}{,.global}{,.ca,.cg,.cs,.cv,.nc}", ""),
    LOAD("ld{,.global}.acquire.gpu{,.global}", ", __threadfence()"),
    LOAD("ld{,.global}.acquire.sys{,.global}", ", __threadfence_system()"),
    STORE("st{,.volatile,.relaxed.gpu,.relaxed.sys}{,.global}{,.wb,.cg,.cs,.wt}", ""),
    STORE("st{,.global}.release.gpu{,.global}", "__threadfence(), "),
    STORE("st{,.global}.release.sys{,.global}", "__threadfence_system(), "),
    VECTORS("{u32,s32,b32}", "r", "unsigned"),
    VECTORS("{f32,b32}", "f", "float"),
    {CACHED_LOAD ".{u16,s16,b16}", "=h [l", "$0 = *(const volatile __typeof__$0 *)$1"},
    STORE_AS(CACHED_STORE ".{u16,s16,b16}", "h", "unsigned short", ""),
    {"red{,.relaxed}{,.gpu}{,.global}.add.f32", "[l f", "(void)::atomicAdd((float *)$0, $1)"},
    {"red{,.relaxed}{,.gpu}{,.global}.add.{u32,s32}", "[l r",
     "(void)::atomicAdd((unsigned *)$0, (unsigned)$1)"},
    {"prefetch{,.global}.{L1,L2}", "[l", "(void)$0"},

    {"bar{,rier}.sync", "#0", "__syncthreads()"},
    {"{membar,fence.sc,fence.acq_rel}.cta", "", "__threadfence_block()"},
    {"{membar.gl,fence.sc.gpu,fence.acq_rel.gpu}", "", "__threadfence()"},
    {"{membar,fence.sc,fence.acq_rel}.sys", "", "__threadfence_system()"},
    {"griddepcontrol.{wait,launch_dependents}", "", "(void)0"},
    {"{trap,brkpt}", "", "__trap()"},
};

enum { ARGUMENT_LIMIT = 24 };

typedef struct {
    char opcode[64];
    char arguments[ADA_OPERAND_LIMIT][ARGUMENT_LIMIT];
    size_t count;
} instruction;

#define SPACE " \t\r\n"

/* Takes apart text that is one instruction, with or without braces around it. The
 * elements of a vector count as arguments. */
static bool parse(const char *at, instruction *out) {
    at += strspn(at, SPACE "{");
    size_t length = strcspn(at, SPACE ";%[{");
    if (length >= sizeof out->opcode) {
        return false;
    }
    memcpy(out->opcode, at, length);
    at += length;
    for (size_t used = 0; *at != ';'; at++) {
        if (!*at || used + 1 == ARGUMENT_LIMIT || (*at == ',' && !used) ||
            (!used && out->count == ADA_OPERAND_LIMIT)) {
            return false;
        }
        if (*at == ',') {
            used = 0;
        } else if (!strchr(SPACE "{}", *at) && !(at[0] == '%' && at[1] == '%')) {
            out->count += !used;
            out->arguments[out->count - 1][used++] = *at;
        }
    }
    return !at[1 + strspn(at + 1, SPACE "}")];
}

static bool opcode_matches(const char *pattern, const char *text) {
    while (*pattern && *pattern != '{' && *pattern == *text) {
        pattern++;
        text++;
    }
    if (*pattern != '{') {
        return *pattern == *text;
    }
    const char *close = strchr(pattern, '}');
    while (pattern < close) {
        size_t length = strcspn(++pattern, ",}");
        if (strncmp(pattern, text, length) == 0 && opcode_matches(close + 1, text + length)) {
            return true;
        }
        pattern += length;
    }
    return false;
}

/* Holds for an integer that reads the same in PTX and in C++. */
static bool is_integer(const char *text, long long *value) {
    char *end;
    *value = strtoll(text, &end, 0);
    return end != text && (!*end || strcmp(end, "U") == 0);
}

/* Returns the C++ for an argument that is what `wanted` asks for, or NULL. */
static const char *match_argument(const char *wanted, size_t length, const char *argument,
                                  const ada_operand *operands, size_t count, unsigned *uses) {
    long long value;
    if (*wanted == '%') {
        return ada_text_in(wanted, length, argument) ? "" : NULL;
    }
    if (is_integer(argument, &value)) {
        bool fits = *wanted == '#' ? value == strtoll(wanted + 1, NULL, 10) : *wanted == 'r';
        return fits ? argument : NULL;
    }
    bool address = *argument == '[';
    const char *reference = argument + address;
    size_t index = (size_t)(reference[1] - '0');
    if (address != (*wanted == '[') || reference[0] != '%' || index >= count ||
        strcmp(reference + 2, address ? "]" : "") != 0) {
        return NULL;
    }
    const ada_operand *operand = &operands[index];
    int letter = operand->letter == 'n' ? 'r' : operand->letter;
    bool direction = *wanted == '=' ? operand->direction != 0 : operand->direction != '=';
    if (!direction || !memchr(wanted, letter, length) || (uses[index]++ && !operand->repeatable)) {
        return NULL;
    }
    return operand->code;
}

static bool match(const idiom *self, const instruction *found, const ada_operand *operands,
                  size_t count, const char **codes) {
    if (!opcode_matches(self->opcode, found->opcode)) {
        return false;
    }
    unsigned uses[ADA_OPERAND_LIMIT] = {0};
    const char *wanted = self->arguments;
    for (size_t i = 0; i < found->count; i++) {
        size_t length = strcspn(wanted, " ");
        codes[i] = length
                       ? match_argument(wanted, length, found->arguments[i], operands, count, uses)
                       : NULL;
        if (!codes[i]) {
            return false;
        }
        wanted += length + (wanted[length] == ' ');
    }
    /* An operand that the instruction does not name would lose its side effects. */
    for (size_t i = 0; i < count; i++) {
        if (!uses[i]) {
            return false;
        }
    }
    return !*wanted;
}

bool ada_idioms_translate(const char *ptx, const ada_operand *operands, size_t count,
                          ada_buffer *out) {
    instruction found = {0};
    if (!parse(ptx, &found)) {
        return false;
    }
    for (const idiom *each = idioms; each < idioms + ADA_COUNT(idioms); each++) {
        const char *codes[ADA_OPERAND_LIMIT] = {0};
        if (!match(each, &found, operands, count, codes)) {
            continue;
        }
        /* Parentheses keep the commas inside from dividing a macro's arguments. */
        ada_buffer_add_text(out, "(");
        for (const char *c = each->code; *c; c++) {
            if (*c == '$') {
                const char *code = codes[*++c - '0'];
                ada_buffer_format(out, *code == '(' ? "%s" : "(%s)", code);
            } else {
                ada_buffer_add(out, c, 1);
            }
        }
        ada_buffer_add_text(out, ")");
        return true;
    }
    return false;
}
