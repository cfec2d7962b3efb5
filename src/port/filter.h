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

void ada_filter_add(ada_filter *self, const char *word, size_t length);

/* Holds for every word that was added, and for a few others. Bytes up to `end` may be read. */
bool ada_filter_may_hold(const ada_filter *self, const char *word, size_t length, const char *end);

/* Moves a lexer that is between statements on to the start of the first statement with something
 * to look at: a word in the filter, a literal, a directive or a splice. Returns where that is, or
 * the end of the source. */
const char *ada_filter_skim(const ada_filter *self, ada_lexer *lexer);

#endif
