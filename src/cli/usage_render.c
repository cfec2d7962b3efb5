#include "cli/usage_render.h"

#include "cli/json.h"
#include "cli/usage_verify.h"

#include <stdlib.h>
#include <string.h>

/* The JSON names of a kind of note, and of its subject, value and detail. */
static const struct {
    ada_note_kind kind;
    const char *title;
    const char *key, *subject, *value, *detail;
} sections[] = {
    {ADA_NOTE_CARD, "Cards used", "cards", "card", "peak_bytes", "name"},
    {ADA_NOTE_TOLD, "The GPU that code saw", "told", "who", "answer", "reason"},
    {ADA_NOTE_FALLBACK, "Operators that fell back", "fallbacks", "operator", "to", NULL},
    {ADA_NOTE_NOTHING, "Calls that did nothing", "did_nothing", "call", NULL, NULL},
};

static void print_line(FILE *out, const ada_fact *fact) {
    const ada_note *note = &fact->note;
    fputs("  ", out);
    if (note->kind == ADA_NOTE_CARD) {
        double peak = strtod(note->value, NULL) / (1U << 20U);
        fprintf(out, "card %s, %s: ", note->subject, note->detail);
        fprintf(out, peak > 0 ? "peak %.1f MiB" : "peak unknown", peak);
        if (fact->processes > 1) {
            fprintf(out, " in the largest of %zu processes", fact->processes);
        }
    } else if (note->kind == ADA_NOTE_TOLD) {
        fprintf(out, "%s: %s, as %s", note->subject, note->value, note->detail);
    } else if (note->kind == ADA_NOTE_FALLBACK) {
        bool on_cpu = strcmp(note->value, "cpu") == 0;
        fprintf(out, "%s: %s", note->subject, on_cpu ? "ran on the CPU" : "decomposed on the card");
    } else {
        fputs(note->subject, out);
    }
    fputc('\n', out);
}

void ada_usage_render_text(FILE *out, const ada_summary *summary) {
    fputs("torchada report\n", out);
    for (size_t i = 0; i < ADA_COUNT(sections); i++) {
        bool any = ada_summary_next(summary, sections[i].kind, NULL) != NULL;
        fprintf(out, "%s:%s\n", sections[i].title, any ? "" : " none");
        ADA_EACH_FACT(fact, summary, sections[i].kind) {
            print_line(out, fact);
        }
    }
    if (summary->unfinished) {
        fprintf(out, "Processes that started a card, but were killed or are still running: %zu\n",
                summary->unfinished);
    }
}

static void print_member(FILE *out, const char *name, const char *text) {
    if (name) {
        fprintf(out, "\"%s\": ", name);
        ada_json_print_string(out, "", text);
        fputs(", ", out);
    }
}

void ada_usage_render_json(FILE *out, const ada_summary *summary, bool verified) {
    fputs("{\n", out);
    for (size_t i = 0; i < ADA_COUNT(sections); i++) {
        const char *before = "\n    {";
        fprintf(out, "  \"%s\": [", sections[i].key);
        ADA_EACH_FACT(fact, summary, sections[i].kind) {
            fputs(before, out);
            before = ",\n    {";
            print_member(out, sections[i].subject, fact->note.subject);
            if (fact->note.kind == ADA_NOTE_CARD) {
                fprintf(out, "\"%s\": %llu, ", sections[i].value,
                        strtoull(fact->note.value, NULL, 10));
            } else {
                print_member(out, sections[i].value, fact->note.value);
            }
            print_member(out, sections[i].detail, fact->note.detail);
            fprintf(out, "\"processes\": %zu}", fact->processes);
        }
        fputs(*before == ',' ? "\n  ],\n" : "],\n", out);
    }
    if (verified) {
        fputs("  \"verify\": ", out);
        ada_verify_render_json(out, summary);
        fputs(",\n", out);
    }
    fprintf(out, "  \"unfinished_processes\": %zu\n}\n", summary->unfinished);
}
