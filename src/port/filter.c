#include "port/filter.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "slot() masks the high bytes of a load");

static inline uint32_t slot(const char *word, size_t length, const char *end) {
    uint64_t head = 0;
    if (end - word >= 8) {
        memcpy(&head, word, 8);
    } else {
        memcpy(&head, word, (size_t)(end - word));
    }
    head <<= 64 - 8 * (length < 8 ? length : 8);
    return (uint32_t)(((head ^ head >> 29U) * UINT64_C(0x9e3779b97f4a7c15)) >>
                      (64 - ADA_FILTER_BITS));
}

void ada_filter_add(ada_filter *self, const char *word, size_t length) {
    uint32_t bit = slot(word, length, word + length);
    self->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
}

bool ada_filter_may_hold(const ada_filter *self, const char *word, size_t length, const char *end) {
    uint32_t bit = slot(word, length, end);
    return self->bits[bit / 8] & 1U << bit % 8;
}

const char *ada_filter_skim(const ada_filter *self, ada_lexer *lexer) {
    const char *at = lexer->at;
    const char *end = lexer->end;
    while (at < end) {
        const char *start = at++;
        if (ada_is_word_byte(*start)) {
            while (at < end && ada_is_word_byte(*at)) {
                at++;
            }
            if (ada_filter_may_hold(self, start, (size_t)(at - start), end)) {
                return start;
            }
        } else if (*start == ';') {
            lexer->at = at;
            lexer->line_start = false;
        } else if (*start == '/') {
            const char *after = ada_lexer_skip_comment(lexer, start);
            at = after ? after : at;
        } else if (*start == '"' || *start == '\'' || *start == '#' || *start == '\\') {
            return start;
        }
    }
    lexer->at = end;
    return end;
}
