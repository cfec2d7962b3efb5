#include "driver/stamp.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "driver/publish.h"

#include <errno.h>
#include <stdio.h>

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
    return ada_publish_text(path, &stamp);
}
