#include "tree/headers.h"

#include "base/file.h"
#include "base/text.h"
#include "tree/folders.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const char *path;
} file;

bool ada_headers_reserve(ada_headers *self, size_t files) {
    return ada_buffer_reserve(&self->files, files * sizeof(file)) && !self->folders.failed;
}

void ada_headers_add_folder(ada_headers *self, const char *folder) {
    self->folders_given = true;
    if (ada_folder_kind_of(folder) == ADA_FOLDER_OWN) {
        ada_buffer_add(&self->folders, (const void *)&folder, sizeof folder);
    }
}

void ada_headers_add_file(ada_headers *self, const char *path_in_tree) {
    file added = {ada_base_name(path_in_tree), path_in_tree};
    ada_buffer_add(&self->files, &added, sizeof added);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const file *)left)->name, ((const file *)right)->name);
}

void ada_headers_sort(ada_headers *self) {
    if (self->files.length) {
        qsort(self->files.data, ADA_ITEM_COUNT(self->files, file), sizeof(file), by_name);
    }
}

void ada_headers_free(ada_headers *self) {
    ada_buffer_free(&self->folders);
    ada_buffer_free(&self->files);
}

static bool has_file(const char *folder, size_t folder_length, const char *name) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%.*s%s%s", (int)folder_length, folder,
                          folder_length ? "/" : "", name);
    return length < PATH_MAX && ada_is_file(path);
}

/* What the build would most likely make of an include that `path` could answer. */
static ada_header_owner guess_one(const char *path, const char *name, bool angled) {
    size_t folder = strlen(path) - strlen(name);
    if (strlen(path) < strlen(name) || strcmp(path + folder, name) != 0 ||
        (folder && path[folder - 1] != '/')) {
        return ADA_HEADER_FOREIGN;
    }
    const char *parent = folder ? memrchr(path, '/', folder - 1) : NULL;
    parent = parent ? parent + 1 : path;
    if (strchr(name, '/') || strncmp(parent, "include/", strlen("include/")) == 0) {
        return ADA_HEADER_OWN;
    }
    return angled ? ADA_HEADER_FOREIGN : ADA_HEADER_UNSURE;
}

static ada_header_owner guess(const ada_includer *from, const char *name, bool angled) {
    const file *files = ADA_ITEMS(from->headers->files, const file);
    size_t count = ADA_ITEM_COUNT(from->headers->files, file);
    file key = {ada_base_name(name), NULL};
    const file *found = count ? bsearch(&key, files, count, sizeof key, by_name) : NULL;
    while (found && found > files && by_name(found - 1, &key) == 0) {
        found--;
    }
    ada_header_owner owner = ADA_HEADER_FOREIGN;
    for (; found && found < files + count && by_name(found, &key) == 0; found++) {
        /* A header that wraps CUDA's of the same name does not include itself. */
        bool itself = from->path_in_tree && !strchr(name, '/') &&
                      strcmp(found->path, from->path_in_tree) == 0;
        ada_header_owner one = itself ? ADA_HEADER_FOREIGN : guess_one(found->path, name, angled);
        if (one == ADA_HEADER_OWN) {
            return one;
        }
        owner = one == ADA_HEADER_UNSURE ? one : owner;
    }
    return owner;
}

ada_header_owner ada_headers_resolve(void *includer, const char *name, bool angled) {
    const ada_includer *from = includer;
    const ada_headers *self = from->headers;
    const char *path = from->path;
    if (!angled && path && has_file(path, (size_t)(ada_base_name(path) - path), name)) {
        return ADA_HEADER_OWN;
    }
    for (size_t i = 0; i < ADA_ITEM_COUNT(self->folders, const char *); i++) {
        const char *folder = ADA_ITEMS(self->folders, const char *)[i];
        if (has_file(folder, strlen(folder), name)) {
            return ADA_HEADER_OWN;
        }
    }
    return self->folders_given ? ADA_HEADER_FOREIGN : guess(from, name, angled);
}
