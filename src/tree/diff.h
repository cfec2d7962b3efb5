/* A unified diff between a source and its port, which `patch -p1` and `git apply` take. */
#ifndef ADA_TREE_DIFF_H
#define ADA_TREE_DIFF_H

#include "base/buffer.h"

/* The two texts must have the same number of lines, as they do after a port. */
void ada_diff(const char *path, const char *old_text, size_t old_length, const char *new_text,
              size_t new_length, ada_buffer *out);

#endif
