#include "port/filter.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void ada_filter_add(ada_filter *self, const char *word, size_t length) {
    uint64_t hash = ada_filter_hash(word, length, word + length);
    self->slots[ada_filter_slot(hash)] |= ada_filter_bits(hash);
}

enum { BLOCK = 64 };

/* The compiler turns these into SSE2 or NEON. */
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef signed char truths __attribute__((vector_size(16)));

static inline uint64_t to_bits(truths lanes) {
#ifdef __SSE2__
    return (uint16_t)_mm_movemask_epi8((__m128i)lanes);
#else
    /* The product gathers one bit from each of eight bytes in its top byte. */
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t gather = UINT64_C(0x0102040810204080);
    return (halves[0] & ones) * gather >> 56U | (halves[1] & ones) * gather >> 56U << 8U;
#endif
}

/* One bit for each byte of a block. */
typedef struct {
    uint64_t words;
    uint64_t semicolons;
    uint64_t stops;            /* where a comment, a literal, a directive or a splice may start */
    uint64_t angles, brackets; /* opening ones */
} classes;

static inline classes classify(const char *block) {
    classes found = {0};
    for (unsigned i = 0; i < BLOCK; i += sizeof(bytes)) {
        bytes c;
        memcpy(&c, block + i, sizeof c);
        bytes letter = (c | 0x20U) - 'a';
        bytes digit = c - '0';
        // NOLINTBEGIN(bugprone-signed-bitwise): comparing vectors gives signed lanes
        truths words = (letter < 26) | (digit < 10) | (c == '_') | (c == '$') | (c > 127);
        truths stops = (c == '/') | (c == '"') | (c == '\'') | (c == '#') | (c == '\\');
        // NOLINTEND(bugprone-signed-bitwise)
        found.words |= to_bits(words) << i;
        found.stops |= to_bits(stops) << i;
        found.angles |= to_bits(c == '<') << i;
        found.brackets |= to_bits(c == '[') << i;
        found.semicolons |= to_bits(c == ';') << i;
    }
    return found;
}

static inline uint64_t below(unsigned bit) {
    return bit < BLOCK ? (UINT64_C(1) << bit) - 1 : UINT64_MAX;
}

static inline unsigned lowest(uint64_t bits) {
    return bits ? (unsigned)__builtin_ctzll(bits) : BLOCK;
}

/* The porter looks only at numbers that something is set to; templates are full of the others. */
static bool is_listed_number(const char *word, const char *from) {
    if (*word < '0' || *word > '9') {
        return false;
    }
    while (word > from && word[-1] == ' ') {
        word--;
    }
    return word > from && (word[-1] == ',' || word[-1] == '<' || word[-1] == '(');
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t')) {
        at++;
    }
    return at;
}

/* Two words are very common, and matter only before a square bracket, a built-in variable or, as a
 * reference, a name that may be a function's. */
static bool is_plain_use(const char *word, size_t length, const char *end) {
    const bool is_auto = length == strlen("auto") && memcmp(word, "auto", length) == 0;
    if (!is_auto && !ada_text_starts(word, length, "__restrict")) {
        return false;
    }
    const char *at = word + length;
    while (at < end && (*at == ' ' || *at == '&' || ada_is_word_byte(*at))) {
        at++;
    }
    if (at < end && *at == '=') {
        const char *value = skip_blanks(at + 1, end);
        const size_t left = (size_t)(end - value);
        const char *after = memchr(word, '&', (size_t)(at - word)) ? value : end;
        while (after < end && (ada_is_word_byte(*after) || strchr(":<>, \r\n", *after))) {
            after++;
        }
        if (after < end && *after == ';') {
            return false;
        }
        return !ada_text_starts(value, left, "threadIdx") &&
               !ada_text_starts(value, left, "block") && !ada_text_starts(value, left, "gridDim");
    }
    return at < end && strchr(",;():*", *at);
}

/* Where the comment, the slash, the shift or the plain literal at `at` ends; NULL if it needs the
 * lexer. */
static const char *pass_over(ada_lexer *lexer, const char *at, const char *from) {
    if (*at == '/') {
        const char *after = ada_lexer_skip_comment(lexer, at);
        return after ? after : at + 1;
    }
    if (*at == '<') { /* a shift, unless a launch's third mark follows */
        const char *next = skip_blanks(at + 2, lexer->end);
        return next < lexer->end && *next == '<' ? NULL : at + 2;
    }
    /* After a word, a quote may start a raw string or divide digits. */
    if (*at != '"' || at == from || ada_is_word_byte(at[-1])) {
        return NULL;
    }
    const char *after = ada_lexer_skip_quoted(at + 1, lexer->end, '"');
    return memmem(at, (size_t)(after - at), ".so", strlen(".so")) ? NULL : after;
}

/* A third of a port is spent here, and newer processors shift and count bits in fewer steps. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
__attribute__((target_clones("arch=x86-64-v3", "default")))
#endif
static const char *skim(const ada_filter *self, ada_lexer *lexer) {
    const char *at = lexer->at;
    const char *end = lexer->end;
    /* Blocks overlap by the eight bytes of a word that the filter looks at. */
    enum { STRIDE = BLOCK - 8 };
    /* 1.5e+3 counts as three words here, so this is more than the history's tokens. */
    enum { LEAD = 32 };
    const char *const from = at;
    const char *recent[LEAD];
    size_t count = 0;
    for (uint64_t in_word = 0; end - at >= BLOCK;) {
        classes found = classify(at);
        const uint64_t pairs =
            (found.angles & found.angles >> 1U) | (found.brackets & found.brackets >> 1U);
        unsigned stop = lowest(found.stops | pairs | ~below(STRIDE));
        uint64_t starts = found.words & ~(found.words << 1U | in_word) & below(stop);
        for (; starts; starts &= starts - 1) {
            unsigned start = lowest(starts);
            const unsigned length = lowest(~(found.words >> start));
            if (ada_filter_may_hold(self, at + start, length, end) &&
                !is_listed_number(at + start, lexer->at) &&
                !is_plain_use(at + start, length, end)) {
                stop = start;
                break;
            }
            recent[count++ % LEAD] = at + start;
        }
        uint64_t semicolons = found.semicolons & below(stop);
        if (semicolons) {
            lexer->at = at + BLOCK - __builtin_clzll(semicolons);
            lexer->line_start = false;
        }
        at += stop;
        in_word = stop == STRIDE ? found.words >> (STRIDE - 1U) & 1U : 0;
        if (stop < STRIDE) {
            const char *after = pass_over(lexer, at, from);
            if (!after) {
                break;
            }
            at = after;
        }
    }
    if (count >= LEAD && recent[count % LEAD] > lexer->at) {
        lexer->at = recent[count % LEAD];
        lexer->line_start = false;
    }
    return at;
}

/* GCC would export a function that has clones, whatever its visibility. */
const char *ada_filter_skim(const ada_filter *self, ada_lexer *lexer) {
    return skim(self, lexer);
}
