/* The table of CUDA's libraries. */
#ifndef ADA_NAMES_LIBRARIES_H
#define ADA_NAMES_LIBRARIES_H

#include <stddef.h>

/* Takes a name as -l does. What to link in the place of one of CUDA's libraries, as static text;
 * NULL for any other. */
const char *ada_libraries_find(const char *name, size_t length);

#endif
