/* Which files are not the project's to port: those that the user excludes, and installed ones. */
#ifndef ADA_TREE_EXCLUDE_H
#define ADA_TREE_EXCLUDE_H

#include "base/buffer.h"

/* A zeroed one excludes nothing. `patterns.failed` says that memory ran out. */
typedef struct {
    ada_buffer patterns; /* each ends in a NUL */
} ada_excludes;

/* A pattern without a slash matches a file's or folder's name. One with a slash is a path, from
 * the current folder or from the root of the tree. Both may hold the shell's wildcards. */
void ada_excludes_add(ada_excludes *self, const char *pattern);

/* Adds a value of TORCHADA_EXCLUDE_DIRS, which may be NULL: patterns divided by colons or commas,
 * with ~ and $VARIABLE expanded. */
void ada_excludes_add_list(ada_excludes *self, const char *list);

/* Holds if a pattern names `path` itself, or by its absolute path a folder around it. `path` is
 * relative to `real_root`, which has no links in it. */
bool ada_excludes_match(const ada_excludes *self, const char *real_root, const char *path);

#endif
