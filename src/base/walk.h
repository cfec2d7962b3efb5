/* Lists everything below a folder. Links are listed and never followed, so every walk ends. */
#ifndef ADA_BASE_WALK_H
#define ADA_BASE_WALK_H

#include "base/buffer.h"
#include "torchada.h"

#include <sys/types.h>

typedef enum { ADA_FILE, ADA_FOLDER, ADA_LINK, ADA_SPECIAL } ada_entry_type;

typedef struct {
    char *path; /* from the root, which is the first entry and has "" */
    const char *name;
    ada_entry_type type;
    size_t parent; /* the index of its folder */
    mode_t mode;   /* of a folder */
    int error;     /* why a folder could not be read, as an errno */
} ada_entry;

/* Decides whether the contents of the folder at `index` are listed. The folders around it, and
 * their other entries, are listed by then. */
typedef bool (*ada_walk_filter)(void *context, const ada_entry *entries, size_t index);

/* Fills `entries` with ada_entry, each folder before its contents. `enter` may be NULL. Fails only
 * if memory runs out; call ada_walk_free in any case. */
ada_status ada_walk(const char *root, ada_walk_filter enter, void *context, ada_buffer *entries);
void ada_walk_free(ada_buffer *entries);

/* Adds one entry, which gets a copy of "folder/name" for its path. */
bool ada_walk_add(ada_buffer *entries, const char *folder, const char *name, ada_entry_type type,
                  size_t parent);

#endif
