/* Tells a project's headers from CUDA's of the same name: by the build's -I folders if they are
 * given, and otherwise by the files that the tree has. */
#ifndef ADA_TREE_HEADERS_H
#define ADA_TREE_HEADERS_H

#include "base/buffer.h"
#include "torchada.h"

/* A zeroed one knows of no header. */
typedef struct {
    ada_buffer folders;
    ada_buffer files;
    bool folders_given;
} ada_headers;

/* Makes room for this many files. Returns false if memory ran out, now or before. */
bool ada_headers_reserve(ada_headers *self, size_t files);

/* These keep the pointers. Sort after the last file. */
void ada_headers_add_folder(ada_headers *self, const char *folder);
void ada_headers_add_file(ada_headers *self, const char *path_in_tree);
void ada_headers_sort(ada_headers *self);
void ada_headers_free(ada_headers *self);

/* The context of ada_headers_resolve: one file that includes others. */
typedef struct {
    const ada_headers *headers;
    const char *path;         /* as it can be opened; NULL for text from no file */
    const char *path_in_tree; /* NULL outside a tree */
} ada_includer;

/* An ada_resolver. */
ada_header_owner ada_headers_resolve(void *includer, const char *name, bool angled);

#endif
