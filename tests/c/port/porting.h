/* Runs the porter on tables of examples. */
#ifndef ADA_TEST_PORTING_H
#define ADA_TEST_PORTING_H

#include "base/buffer.h"
#include "testing.h"
#include "torchada.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *source;
    const char *ported; /* NULL: unchanged */
    const char *found;  /* "id@line " for each diagnostic, "(id@line) " for a note; NULL: none */
} example;

/* Works on an exact-size copy, so that the sanitizer sees any read past the end. */
static inline void port_text(const ada_porter *porter, const ada_port_options *options,
                             const char *source, size_t length, ada_buffer *text,
                             ada_buffer *found) {
    char *copy = malloc(length + !length);
    ada_result *result = ada_result_new();
    assert_true(copy && result);
    if (copy) {
        memcpy(copy, source, length);
    }
    assert_int_equal(ada_porter_port(porter, copy, length, options, result), ADA_OK);
    ada_buffer_clear(text);
    ada_buffer_clear(found);
    const char *ported = ada_result_text(result, &length);
    ada_buffer_add(text, ported, length);
    ada_buffer_add_text(found, "");
    const ada_diagnostic *each;
    for (size_t i = 0; (each = ada_result_diagnostic(result, i)); i++) {
        ada_buffer_format(found, each->level == ADA_NOTE ? "%s(%s@%zu)" : "%s%s@%zu", i ? " " : "",
                          each->id, each->line);
    }
    ada_result_free(result);
    free(copy);
}

/* Each example must give its text and its diagnostics, give the same amid statements that are
 * skimmed, and stay as it is when ported again. Each of its beginnings must port too. */
static inline void expect_with(const ada_porter *porter, const ada_port_options *options,
                               const example *examples, size_t count) {
    static const char filler[] =
        "int a = b / c; /* cudaFree; */ for (;;) { skim(over, all, of, this); } done(); more();";
    ada_buffer text = {0};
    ada_buffer found = {0};
    ada_buffer padded = {0};
    for (const example *each = examples; each < examples + count; each++) {
        const char *ported = each->ported ? each->ported : each->source;
        port_text(porter, options, each->source, strlen(each->source), &text, &found);
        assert_string_equal(text.data, ported);
        if (strcmp(found.data, each->found ? each->found : "") != 0) {
            fail_msg("found \"%s\" in: %s", found.data, each->source);
        }
        port_text(porter, options, ported, strlen(ported), &text, &found);
        assert_string_equal(text.data, ported);
        for (size_t shift = 0; shift < 64 && (unsigned char)*ported != 0xEF; shift += 7) {
            ada_buffer_clear(&padded);
            ada_buffer_format(&padded, "%s%*s\n%s\n%s", filler, (int)shift, "", each->source,
                              filler);
            port_text(porter, options, padded.data, padded.length, &text, &found);
            assert_memory_equal(text.data + sizeof filler + shift, ported, strlen(ported));
        }
        for (size_t length = 0; length < strlen(each->source); length++) {
            port_text(porter, options, each->source, length, &text, &found);
        }
    }
    ada_buffer_free(&text);
    ada_buffer_free(&found);
    ada_buffer_free(&padded);
}

static inline void expect(const example *examples, size_t count) {
    ada_porter *porter = ada_porter_new();
    assert_non_null(porter);
    expect_with(porter, NULL, examples, count);
    ada_porter_free(porter);
}

#endif
