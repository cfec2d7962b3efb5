#include "driver/depfile.h"

#include "base/file.h"
#include "driver/publish.h"

#include <errno.h>
#include <string.h>

static const char *read_word(const char *c, ada_buffer *word) {
    ada_buffer_clear(word);
    while (*c && !strchr(" \t\r\n", *c) && !ada_after(c, "\\\n")) {
        c += (*c == '\\' && c[1] && strchr(" \t#:", c[1])) || ada_after(c, "$$");
        size_t length = 1 + strcspn(c + 1, " \t\r\n\\$");
        ada_buffer_add(word, c, length);
        c += length;
    }
    return c;
}

ada_status ada_depfile_read(ada_depfile *self, const char *path) {
    ada_buffer text = {0};
    ada_buffer word = {0};
    ada_status status = ada_read_file(path, &text, NULL);
    const char *c = status == ADA_OK && text.length ? strstr(text.data, ": ") : NULL;
    if (c) {
        ada_buffer_add(&self->targets, text.data, (size_t)(c++ - text.data));
    } else if (status == ADA_OK) {
        errno = EINVAL;
        status = ADA_SYSTEM;
    }
    while (c && *c && *c != '\n') {
        c = read_word(c + (*c == '\\' ? 2 : 1), &word);
        if (word.length) {
            ada_words_add(&self->inputs, word.data);
        }
    }
    bool failed = word.failed || self->targets.failed || self->inputs.list.failed;
    ada_buffer_free(&word);
    ada_buffer_free(&text);
    return failed ? ADA_NO_MEMORY : status;
}

static void add_escaped(ada_buffer *out, const char *path) {
    for (const char *c = path; *c;) {
        size_t length = 1 + strcspn(c + 1, " \t#:$");
        ada_buffer_add_text(out, strchr(" \t#:", *c) ? "\\" : *c == '$' ? "$" : "");
        ada_buffer_add(out, c, length);
        c += length;
    }
}

ada_status ada_depfile_write(const ada_depfile *self, const char *path, bool phony) {
    ada_buffer text = {0};
    ada_buffer_format(&text, "%s:", self->targets.data);
    ADA_EACH_WORD(input, &self->inputs) {
        ada_buffer_add_text(&text, " \\\n  ");
        add_escaped(&text, *input);
    }
    ada_buffer_add_text(&text, "\n");
    for (size_t i = 1; phony && i < ada_words_count(&self->inputs); i++) {
        add_escaped(&text, ada_words_array(&self->inputs)[i]);
        ada_buffer_add_text(&text, ":\n");
    }
    return ada_publish_text(path, &text);
}

void ada_depfile_free(ada_depfile *self) {
    ada_buffer_free(&self->targets);
    ada_words_free(&self->inputs);
    *self = (ada_depfile){0};
}
