/* Ports a source, and the project's headers that it names, in memory.
 *
 * Includes are followed whatever #if they stand under. That is a head start, and no more: the
 * compiler does its own search in the tree of stage.h, and what else it read is added here. */
#ifndef ADA_DRIVER_UNIT_H
#define ADA_DRIVER_UNIT_H

#include "driver/search.h"
#include "port/porter.h"
#include "tree/exclude.h"
#include <sys/stat.h>

typedef struct {
    const char *path; /* as the compiler spells it */
    const char *real; /* without links */
    bool first;       /* no earlier file has the same `real` */
    struct stat info;
    ada_buffer source;
    ada_result *ported;
} ada_unit_file;

/* Set the first seven, and zero the rest. */
typedef struct {
    const ada_porter *porter;
    const ada_excludes *excludes;
    const ada_search *search;
    const char *charset; /* of the sources, if they are to be turned into UTF-8 */
    ada_port_mode mode;
    bool device;           /* mcc compiles it */
    bool is_for_wide_warp; /* a target's warp has 128 lanes */

    ada_buffer files; /* those from `done` on wait their turn */
    size_t done;
    ada_words routes;         /* each folder through which a file was reached, as it was spelled */
    ada_words unfound;        /* the headers that no folder of the search has */
    ada_words detours;        /* the installed folders from which `..` led into the project */
    ada_words system_folders; /* see system_headers.h */
    ada_buffer given_macros;  /* the text of each -D */
    unsigned uses, spares;    /* of all files */
    unsigned ptx_needs;       /* likewise; see ptx/emitter.h */
    const char *failed;       /* the file that could not be read */
    ada_pastes pastes;
    ada_buffer spaces; /* see port/spaces.h */
    size_t outlined;   /* how many files those are for */

    ada_survey survey;

    /* What the driver adds to it. */
    ada_buffer prelude;
    ada_words headers; /* see shims.h */
    bool hides_vector_math, has_plain_pair;

    void *seen;
    ada_words pool;
} ada_unit;

/* Adds a file that waits for ada_unit_port. Returns whether the path is new. */
bool ada_unit_add(ada_unit *self, const char *path);

/* These hold if it was added by this very path, and by any. */
bool ada_unit_has_path(const ada_unit *self, const char *path);
bool ada_unit_has_file(const ada_unit *self, const char *path);

/* As ada_unit_add, for the files of -include and -imacros. */
void ada_unit_add_all_forced(ada_unit *self, const ada_request *request);

/* Holds if the file of an -include is the project's, and is found without a search. */
bool ada_unit_is_own_forced(const char *name);

/* Ports those that wait, and those that they name. Prints nothing. */
ada_status ada_unit_port(ada_unit *self);

/* Ports `text` as the rest of a directive that starts with `lead`, and notes what it relies on. */
const char *ada_unit_port_text(ada_unit *self, const char *lead, const char *text);

/* Ports all files again, at another step of a survey. */
ada_status ada_unit_set_stage(ada_unit *self, ada_ptx_stage stage);

static inline bool ada_unit_has_ptx(const ada_unit *self) {
    return self->device &&
           (self->ptx_needs || (self->uses & (ADA_USES_PTX_HEADERS | ADA_USES_PTX_MACROS)));
}

/* Holds if the compiler is to search this folder's copy in the shadow tree. */
bool ada_unit_stages(const ada_unit *self, const ada_search_folder *folder);

/* NULL past the last. */
const ada_unit_file *ada_unit_at(const ada_unit *self, size_t index);

void ada_unit_free(ada_unit *self);

#endif
