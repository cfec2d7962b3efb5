/* Redirects calls between shared libraries by rewriting their global offset tables. */
#ifndef ADA_REDIRECT_GOT_H
#define ADA_REDIRECT_GOT_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*ada_function)(void);

typedef struct {
    const char *symbol;
    ada_function original; /* NULL leaves the symbol alone */
    ada_function replacement;
} ada_got_hook;

/* A set of hooks, and how far they have been applied. Start with the rest zeroed.
 * The caller keeps two threads from using one set at once. */
typedef struct {
    const ada_got_hook *hooks;
    size_t hook_count;
    size_t slots;               /* slots that were pointed at a replacement */
    size_t objects_seen;        /* the loader lists objects in load order */
    unsigned long long unloads; /* the loader's count when objects_seen was taken */
} ada_got_patch;

/* The function `symbol` of a library that is already loaded, or NULL. */
ada_function ada_got_find(const char *library, const char *symbol);

/* Points each slot for the hooks' symbols at the replacement, in the objects that were loaded since
 * the last call. Returns 0 or an errno value; after a failure some slots may be rewritten, and
 * ada_got_undo puts them back. Other threads may be calling through the slots meanwhile. */
int ada_got_apply(ada_got_patch *self);

/* Points every slot that holds a replacement at the original. Returns 0 or an errno value. */
int ada_got_undo(ada_got_patch *self);

/* Like ada_got_apply, but for the one loaded object `library`; ENOENT if it is not loaded. */
int ada_got_apply_to(ada_got_patch *self, const char *library);

/* The first symbol that the loaded object `library` takes from another one and that `matches`, or
 * NULL. The text lies in that object. */
const char *ada_got_find_import(const char *library, bool (*matches)(const char *symbol));

#endif
