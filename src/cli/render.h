/* A report as text for people, as JSON, and as SARIF. docs/diagnostics.md describes each. */
#ifndef ADA_CLI_RENDER_H
#define ADA_CLI_RENDER_H

#include "tree/job.h"

#include <stdio.h>

typedef struct {
    size_t levels[ADA_ERROR + 1];
    bool incomplete; /* a file could not be read, or there was none */
    size_t failures; /* files that could not be read or written */
    struct {
        size_t places, files; /* without notes */
        ada_level level;      /* the highest */
    } kinds[ADA_FINDING_KIND_COUNT];
} ada_tally;

ada_tally ada_render_tally(const ada_report *report);

typedef struct {
    ada_level lowest;  /* findings below it are left out */
    ada_level highest; /* those above it are shown at it */
    bool colour;
    bool places; /* each is followed by its line of source */
} ada_text_style;

void ada_render_findings(FILE *out, const ada_report *report, ada_text_style style);
void ada_render_failures(FILE *out, const ada_report *report, bool colour);

/* Answers "will it run, and what must I touch?". */
void ada_render_summary(FILE *out, const ada_report *report, const ada_tally *tally);

void ada_render_json(FILE *out, const ada_report *report, const ada_tally *tally);
void ada_render_sarif(FILE *out, const ada_report *report, const ada_tally *tally);

/* "incomplete", "blocked", "review" or "ready". */
const char *ada_render_verdict(const ada_tally *tally);

/* "" for one, "s" for any other number. */
static inline const char *ada_plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
