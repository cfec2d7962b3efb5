/* Puts the driver in the place of the host's compilers, for builds that hand CUDA code to g++.
 *
 * A folder in the cache has a link to the driver under each compiler's name. Only compilers that
 * are installed get one, so that a build which probes for them finds what it would have found. */
#ifndef ADA_DRIVER_COMPILERS_H
#define ADA_DRIVER_COMPILERS_H

#include <limits.h>
#include <stdbool.h>

/* Makes PATH, CC and CXX lead there. If the cache cannot be written they stay as they are. Returns
 * false, with errno set, if the environment cannot be changed. */
bool ada_compilers_stand_in(const char *driver);

/* Holds if this program was started through such a link, and writes the compiler's path. */
bool ada_compilers_find_real(char real[PATH_MAX]);

/* Makes what this process starts meet the compilers themselves. */
bool ada_compilers_step_aside(void);
bool ada_compilers_stepped_aside(void);

#endif
