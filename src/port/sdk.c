#include "port/sdk.h"

#include "base/file.h"
#include "base/walk.h"
#include "port/lexer.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int by_value(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void add(ada_buffer *hashes, const char *text, size_t length) {
    uint64_t hash = ada_hash(ADA_HASH_START, text, length);
    ada_buffer_add(hashes, &hash, sizeof hash);
}

/* Holds for every name that the table maps to, and for few other words. */
static bool may_be_musa(const char *word, size_t length) {
    for (size_t i = 0; i + 1 < length; i++) {
        if (ada_lower(word[i]) == 'm' && (i == 0 || word[i - 1] == '_') &&
            strchr("utc", ada_lower(word[i + 1]))) {
            return true;
        }
    }
    return false;
}

static ada_status add_header(ada_buffer *hashes, const char *folder, const char *name,
                             ada_buffer *text) {
    char path[PATH_MAX];
    ada_status status = ada_path_join(path, folder, name);
    status = status == ADA_OK ? ada_read_file(path, text, NULL) : status;
    if (status != ADA_OK) {
        /* A link to nothing is a header that the SDK does not have. */
        return status == ADA_SYSTEM && errno == ENOENT ? ADA_OK : status;
    }
    add(hashes, name, strlen(name));
    ada_lexer lexer = ada_lexer_start(text->data, text->length);
    for (ada_token token; (token = ada_lexer_next(&lexer)).kind != ADA_TOKEN_END;) {
        if (token.kind == ADA_TOKEN_WORD && may_be_musa(token.text, token.length)) {
            add(hashes, token.text, token.length);
        }
    }
    return hashes->failed ? ADA_NO_MEMORY : ADA_OK;
}

/* Template libraries are most of an SDK's bytes, and none of their names is asked about. */
static bool is_plain_api(void *context, const ada_entry *entries, size_t index) {
    (void)context;
    const char *path = entries[index].path;
    return !ada_text_in(path, strlen(path), "cub musa mute mutlass thrust");
}

ada_status ada_sdk_read(ada_sdk *self, const char *home) {
    char folder[PATH_MAX];
    char runtime[PATH_MAX];
    if (ada_path_join(folder, home, "include") != ADA_OK ||
        ada_path_join(runtime, folder, "musa_runtime.h") != ADA_OK || access(runtime, F_OK) != 0) {
        return ADA_NO_SDK;
    }
    ada_buffer entries = {0};
    ada_buffer hashes = {0};
    ada_buffer text = {0};
    ada_status status = ada_walk(folder, is_plain_api, NULL, &entries);
    for (size_t i = 0; status == ADA_OK && i < ADA_ITEM_COUNT(entries, ada_entry); i++) {
        const ada_entry *entry = ADA_ITEMS(entries, ada_entry) + i;
        if (entry->error) {
            errno = entry->error;
            status = ADA_SYSTEM;
        } else if ((entry->type == ADA_FILE || entry->type == ADA_LINK) &&
                   ada_suffix_in(entry->name, "h hpp muh cuh inc inl")) {
            status = add_header(&hashes, folder, entry->path, &text);
        }
    }
    if (status == ADA_OK && hashes.length) {
        qsort(hashes.data, ADA_ITEM_COUNT(hashes, uint64_t), sizeof(uint64_t), by_value);
        ada_buffer old = self->hashes;
        self->hashes = hashes;
        hashes = old;
    }
    ada_buffer_free(&hashes);
    ada_buffer_free(&text);
    ada_walk_free(&entries);
    return status;
}

bool ada_sdk_lacks(const ada_sdk *self, const char *name) {
    size_t count = ADA_ITEM_COUNT(self->hashes, uint64_t);
    if (!count || !may_be_musa(name, strlen(name))) {
        return false;
    }
    uint64_t hash = ada_hash(ADA_HASH_START, name, strlen(name));
    return !bsearch(&hash, self->hashes.data, count, sizeof hash, by_value);
}
