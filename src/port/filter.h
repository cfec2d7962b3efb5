/* Tells at a glance that a word is of no interest to the porter, as nearly all are, and passes over
 * the statements that hold no other. */
#ifndef ADA_PORT_FILTER_H
#define ADA_PORT_FILTER_H

#include "port/lexer.h"

#define ADA_FILTER_BITS 18U

/* One bit for each hash of a word's first eight bytes. */
typedef struct {
    uint8_t bits[(1U << ADA_FILTER_BITS) / 8];
} ada_filter;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the hash shifts out a load's last bytes");

static inline uint32_t ada_filter_slot(const char *word, size_t length, const char *end) {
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

void ada_filter_add(ada_filter *self, const char *word, size_t length);

/* Holds for every word that was added, and for a few others. Bytes up to `end` may be read. */
static inline bool ada_filter_may_hold(const ada_filter *self, const char *word, size_t length,
                                       const char *end) {
    uint32_t bit = ada_filter_slot(word, length, end);
    return self->bits[bit / 8] & 1U << bit % 8;
}

/* Moves a lexer that is between statements on to the start of the first statement with something
 * to look at: a word in the filter, a literal, a directive or a splice. Returns how far it looked;
 * the last few bytes of a source are left to the lexer. */
const char *ada_filter_skim(const ada_filter *self, ada_lexer *lexer);

#endif
