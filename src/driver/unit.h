/* Ports a source, and the project's headers that it reaches, into a shadow tree.
 *
 * Includes are followed whatever #if they stand under, and are looked for as the compiler will. */
#ifndef ADA_DRIVER_UNIT_H
#define ADA_DRIVER_UNIT_H

#include "driver/request.h"
#include "driver/shadow.h"
#include "tree/exclude.h"

typedef struct {
    const ada_porter *porter;
    const ada_excludes *excludes;
    ada_shadow *shadow;
    ada_buffer folders; /* the search path */
    ada_words files;    /* as the compiler spells them; those from `done` on wait their turn */
    size_t done;
    void *seen;
    ada_words pool;
    ada_words computing;  /* the files that have an #include MACRO */
    ada_buffer findings;  /* the porter's, as lines to print */
    uint64_t fingerprint; /* of all that was written */
} ada_unit;

/* Those that return an int print their own errors, and return an exit status. */

/* Ports `source`, and adds the request's options for compiling it to `command`, with the project's
 * folders and files replaced by their shadows. */
int ada_unit_port(ada_unit *self, const ada_request *request, const char *source, bool device,
                  ada_words *command);

/* Ports the project's headers among `paths`, which the preprocessor read outside the shadow or
 * did not find. Sets `*grew` if there were any. */
int ada_unit_discover(ada_unit *self, const ada_words *paths, bool *grew);

void ada_unit_free(ada_unit *self);

#endif
