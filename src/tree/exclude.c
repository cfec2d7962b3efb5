#include "tree/exclude.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

static void add_one(ada_excludes *self, const char *text, size_t length) {
    ada_buffer_add(&self->patterns, text, length);
    ada_buffer_add(&self->patterns, "", 1);
}

void ada_excludes_add(ada_excludes *self, const char *pattern) {
    char real[PATH_MAX];
    if (strchr(pattern, '/') && realpath(pattern, real)) {
        add_one(self, real, strlen(real));
    }
    while (strncmp(pattern, "./", 2) == 0) {
        pattern += 2;
    }
    size_t length = strlen(pattern);
    while (length && pattern[length - 1] == '/') {
        length--;
    }
    if (length) {
        add_one(self, pattern, length);
    }
}

/* Adds the value of the $NAME or ${NAME} at `at` and returns its end; or NULL if there is none. */
static const char *expand_variable(const char *at, const char *end, ada_buffer *out) {
    bool braced = at + 1 < end && at[1] == '{';
    const char *start = at + 1 + braced;
    const char *stop = start;
    while (stop < end && (isalnum((unsigned char)*stop) || *stop == '_')) {
        stop++;
    }
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(stop - start), start);
    const char *value = !braced || (stop < end && *stop == '}') ? getenv(name) : NULL;
    if (!value) {
        return NULL;
    }
    ada_buffer_add_text(out, value);
    return stop + braced;
}

static void expand(const char *at, const char *end, ada_buffer *out) {
    const char *home = getenv("HOME");
    if (home && at < end && *at == '~' && (at + 1 == end || at[1] == '/')) {
        ada_buffer_add_text(out, home);
        at++;
    }
    while (at < end) {
        const char *after = *at == '$' ? expand_variable(at, end, out) : NULL;
        if (!after) {
            ada_buffer_add(out, at, 1);
        }
        at = after ? after : at + 1;
    }
}

void ada_excludes_add_list(ada_excludes *self, const char *list) {
    ada_buffer pattern = {0};
    while (list && *(list += strspn(list, ":, \t"))) {
        const char *next = list + strcspn(list, ":,");
        const char *end = next;
        while (isspace((unsigned char)end[-1]) && end - 1 > list) {
            end--;
        }
        pattern.length = 0;
        expand(list, end, &pattern);
        if (pattern.length) {
            ada_excludes_add(self, pattern.data);
        }
        list = next;
    }
    self->patterns.failed |= pattern.failed;
    ada_buffer_free(&pattern);
}

/* A name with brackets in it is also taken to the letter. */
static bool matches(const char *pattern, const char *path) {
    size_t length = strlen(pattern);
    return (strncmp(pattern, path, length) == 0 && (!path[length] || path[length] == '/')) ||
           fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

bool ada_excludes_match(const ada_excludes *self, const char *real_root, const char *path) {
    char absolute[PATH_MAX];
    if (!self->patterns.length || ada_path_join(absolute, real_root, path) != ADA_OK) {
        return false;
    }
    const char *name = ada_base_name(path);
    const char *end = self->patterns.data + self->patterns.length;
    for (const char *each = self->patterns.data; each < end; each += strlen(each) + 1) {
        if (matches(each, *each == '/' ? absolute : strchr(each, '/') ? path : name)) {
            return true;
        }
    }
    return false;
}
