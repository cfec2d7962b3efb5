#include "driver/depfile.h"

#include "base/file.h"
#include "base/text.h"
#include "driver/process.h"
#include "driver/shadow.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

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
            ada_words_add(rest ? &self->own : &self->installed, rest ? rest : word.data);
        }
    }
    bool failed = word.failed || self->targets.failed || self->inputs.list.failed ||
                  self->own.list.failed || self->installed.list.failed;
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

/* Frees `text`. */
static ada_status write_file(const char *path, ada_buffer *text) {
    mode_t mask = umask(0);
    umask(mask);
    ada_draft draft;
    ada_status status = ADA_NO_MEMORY;
    if (!text->failed && !ada_is_replaceable(path)) {
        int fd = ada_word_in(path, "-")
                     ? dup(STDOUT_FILENO)
                     : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        status = fd < 0 ? ADA_SYSTEM : ada_write_all(fd, text->data, text->length);
        ada_close_quietly(fd);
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
    ada_words_free(&self->own);
    ada_words_free(&self->installed);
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

/* A stamp is this, then the own files and the installed ones, each with a NUL after it. */
typedef struct {
    uint64_t key, own_count, digest;
} stamp_head;

enum { SAMPLE_STEP = 32 };

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `path`
#define EACH_INPUT(path, stamp)                                 \
    for (const char *path = (stamp)->data + sizeof(stamp_head); \
         path < (stamp)->data + (stamp)->length; path += strlen(path) + 1)
// NOLINTEND(bugprone-macro-parentheses)

static uint64_t digest(const char *output, uint64_t own_count, const ada_buffer *stamp) {
    uint64_t hash = hash_file(ADA_HASH_START, output);
    uint64_t index = 0;
    EACH_INPUT(path, stamp) {
        if (index < own_count || (index - own_count) % SAMPLE_STEP == 0) {
            hash = hash_file(hash, path);
        }
        index++;
    }
    return hash;
}

static bool is_after(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool outlasts_installed(const char *output, uint64_t own_count, const ada_buffer *stamp) {
    struct stat made;
    struct stat info;
    uint64_t index = 0;
    bool outlasts = stat(output, &made) == 0;
    EACH_INPUT(path, stamp) {
        outlasts = outlasts && (index++ < own_count ||
                                (stat(path, &info) == 0 && !is_after(info.st_mtim, made.st_mtim)));
    }
    return outlasts;
}

static bool stamp_path(char path[PATH_MAX], const char *output) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s.stamp", output) < PATH_MAX;
}

bool ada_stamp_holds(const char *output, uint64_t key) {
    char path[PATH_MAX];
    ada_buffer stamp = {0};
    stamp_head head;
    bool holds = stamp_path(path, output) && ada_read_file(path, &stamp, NULL) == ADA_OK &&
                 stamp.length >= sizeof head;
    if (holds) {
        memcpy(&head, stamp.data, sizeof head);
        holds = head.key == key && head.digest == digest(output, head.own_count, &stamp) &&
                outlasts_installed(output, head.own_count, &stamp);
    }
    ada_buffer_free(&stamp);
    return holds;
}

static void add_paths(ada_buffer *stamp, const ada_words *paths) {
    ADA_EACH_WORD(path, paths) {
        ada_buffer_add(stamp, *path, strlen(*path) + 1);
    }
    stamp->failed |= paths->list.failed;
}

ada_status ada_stamp_write(const char *output, uint64_t key, const ada_words *own,
                           const ada_words *installed) {
    char path[PATH_MAX];
    if (!stamp_path(path, output)) {
        return ADA_SYSTEM;
    }
    ada_buffer stamp = {0};
    stamp_head head = {.key = key, .own_count = ada_words_count(own)};
    ada_buffer_add(&stamp, &head, sizeof head);
    add_paths(&stamp, own);
    add_paths(&stamp, installed);
    if (!stamp.failed) {
        head.digest = digest(output, head.own_count, &stamp);
        memcpy(stamp.data, &head, sizeof head);
    }
    return write_file(path, &stamp);
}
