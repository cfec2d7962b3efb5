/* Compiles the sources among the inputs, and makes a program, a library or an archive of all. */
#ifndef ADA_DRIVER_LINK_H
#define ADA_DRIVER_LINK_H

#include "driver/build.h"

/* Prints its own errors, and returns an exit status. */
int ada_step_link(const ada_build *self);

#endif
