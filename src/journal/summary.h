/* A journal's notes, merged across its processes. */
#ifndef ADA_JOURNAL_SUMMARY_H
#define ADA_JOURNAL_SUMMARY_H

#include "journal/journal.h"

#include <stdio.h>

/* Notes of one kind about one subject. For a card, `note` is the one with the highest peak. */
typedef struct {
    ada_note note;
    size_t processes;
} ada_fact;

typedef struct {
    ada_buffer text;
    ada_buffer facts;  /* ada_fact, by kind and then by subject */
    size_t unfinished; /* processes that started torch_musa and were killed, or are still running */
} ada_summary;

/* Call ada_summary_free in any case. */
ada_status ada_summary_read(ada_summary *self, const char *journal);
void ada_summary_free(ada_summary *self);

/* The first fact of that kind after `previous`, which may be NULL; or NULL. */
const ada_fact *ada_summary_next(const ada_summary *self, ada_note_kind kind,
                                 const ada_fact *previous);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `fact`
#define ADA_EACH_FACT(fact, summary, kind) \
    for (const ada_fact *fact = NULL; (fact = ada_summary_next(summary, kind, fact));)
// NOLINTEND(bugprone-macro-parentheses)

/* Warns if someone was told that there is no CUDA and no card was used. */
void ada_summary_warn_if_unused(const ada_summary *self, FILE *out);

#endif
