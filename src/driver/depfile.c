#include "driver/depfile.h"

#include "base/file.h"
#include "base/text.h"
#include "driver/process.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char *read_word(const char *c, ada_buffer *word) {
    ada_buffer_clear(word);
    for (; *c && !isspace((unsigned char)*c) && !ada_after(c, "\\\n"); c++) {
        c += (*c == '\\' && c[1] && strchr(" \t#:", c[1])) || ada_after(c, "$$");
        ada_buffer_add(word, c, 1);
    }
    return c;
}

ada_status ada_depfile_read(ada_depfile *self, const char *path, const char *prefix) {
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
            const char *rest = ada_after(word.data, prefix);
            ada_words_add(&self->inputs, rest ? rest : word.data);
        }
    }
    bool failed = word.failed || self->targets.failed || self->inputs.list.failed;
    ada_buffer_free(&word);
    ada_buffer_free(&text);
    return failed ? ADA_NO_MEMORY : status;
}

static void add_escaped(ada_buffer *out, const char *path) {
    for (const char *c = path; *c; c++) {
        ada_buffer_add_text(out, strchr(" \t#:", *c) ? "\\" : *c == '$' ? "$" : "");
        ada_buffer_add(out, c, 1);
    }
}

/* Frees `text`. */
static ada_status write_file(const char *path, ada_buffer *text) {
    mode_t mask = umask(0);
    umask(mask);
    struct stat info;
    ada_draft draft;
    ada_status status = ADA_NO_MEMORY;
    if (!text->failed &&
        (ada_word_in(path, "-") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))) {
        FILE *stream = ada_word_in(path, "-") ? fdopen(dup(STDOUT_FILENO), "w") : fopen(path, "w");
        bool written = stream && fwrite(text->data, 1, text->length, stream) == text->length;
        status = stream && fclose(stream) == 0 && written ? ADA_OK : ADA_SYSTEM;
    } else if (!text->failed) {
        status = ada_draft_open(&draft, path, 0666U & ~mask);
        if (status == ADA_OK) {
            status = ada_draft_close(&draft, ada_write_all(draft.fd, text->data, text->length));
        }
    }
    ada_buffer_free(text);
    return status;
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
    return write_file(path, &text);
}

void ada_depfile_free(ada_depfile *self) {
    ada_buffer_free(&self->targets);
    ada_words_free(&self->inputs);
}

static uint64_t hash_file(uint64_t hash, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0) {
        return ada_hash(hash, "", 1);
    }
    const int64_t facts[] = {info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
    return ada_hash(hash, facts, sizeof facts);
}

uint64_t ada_stamp_hash_command(uint64_t hash, const ada_words *command) {
    char found[PATH_MAX];
    bool program = true;
    ADA_EACH_WORD(word, command) {
        hash = ada_hash(hash, *word, strlen(*word) + 1);
        program = program && **word != '-';
        if (program) {
            hash = hash_file(hash,
                             !strchr(*word, '/') && ada_process_find(*word, found) ? found : *word);
        }
    }
    return hash;
}

/* A stamp is this digest, then the inputs, each with a NUL after it. */
static uint64_t digest(const char *output, uint64_t key, const ada_buffer *stamp) {
    for (size_t at = sizeof key; at < stamp->length; at += strlen(stamp->data + at) + 1) {
        key = hash_file(key, stamp->data + at);
    }
    return hash_file(key, output);
}

static bool stamp_path(char path[PATH_MAX], const char *output) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s.stamp", output) < PATH_MAX;
}

bool ada_stamp_holds(const char *output, uint64_t key) {
    char path[PATH_MAX];
    ada_buffer stamp = {0};
    bool holds = stamp_path(path, output) && ada_read_file(path, &stamp, NULL) == ADA_OK &&
                 stamp.length >= sizeof key &&
                 memcmp(stamp.data, &(uint64_t){digest(output, key, &stamp)}, sizeof key) == 0;
    ada_buffer_free(&stamp);
    return holds;
}

ada_status ada_stamp_write(const char *output, uint64_t key, const ada_words *inputs) {
    char path[PATH_MAX];
    if (!stamp_path(path, output)) {
        return ADA_SYSTEM;
    }
    ada_buffer stamp = {0};
    ada_buffer_add(&stamp, &key, sizeof key);
    ADA_EACH_WORD(input, inputs) {
        ada_buffer_add(&stamp, *input, strlen(*input) + 1);
    }
    stamp.failed |= inputs->list.failed;
    if (!stamp.failed) {
        memcpy(stamp.data, &(uint64_t){digest(output, key, &stamp)}, sizeof key);
    }
    return write_file(path, &stamp);
}
