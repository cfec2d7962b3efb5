/* The two steps of a build. Each prints its own errors, and returns an exit status. */
#ifndef ADA_DRIVER_STEPS_H
#define ADA_DRIVER_STEPS_H

#include "driver/request.h"
#include "driver/shadow.h"
#include "tree/exclude.h"

typedef struct {
    ada_request request;
    ada_porter *porter;
    ada_excludes excludes;
} ada_build;

bool ada_is_source(const ada_build *self, const char *path);

/* `stop` is as in ada_request. Without an `output`, any text goes to the standard output. */
int ada_step_compile(const ada_build *self, const char *source, const char *stop,
                     const char *output);

/* Compiles the sources among the inputs, and makes a program, a library or an archive of all. */
int ada_step_link(const ada_build *self);

/* Runs `command`, with -o added, so that `output` appears whole or not at all. */
int ada_step_make(const ada_build *self, ada_shadow *shadow, ada_words *command,
                  const char *output);

/* Returns 0 for ADA_OK. */
int ada_step_check_write(ada_status status, const char *path);

#endif
