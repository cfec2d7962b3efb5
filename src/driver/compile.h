/* Compiles one source: with the build's numbers, and failing that, with older ones. */
#ifndef ADA_DRIVER_COMPILE_H
#define ADA_DRIVER_COMPILE_H

#include "driver/build.h"

/* `stop` is as in ada_request. Without an `output`, any text goes to the standard output. Prints
 * its own errors, and returns an exit status. */
int ada_step_compile(const ada_build *self, const char *source, const char *stop,
                     const char *output);

#endif
