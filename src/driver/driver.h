/* `torchada nvcc`: takes nvcc's command line, and builds for MUSA. */
#ifndef ADA_DRIVER_DRIVER_H
#define ADA_DRIVER_DRIVER_H

#include "torchada.h"

/* A program calls this before ada_driver_main. Returns an exit status. */
int ada_driver_set_up_process(void);

/* `arguments` end in NULL. Prints its own messages, and returns the exit status: the compiler's,
 * or 1 for a failure of its own, or 2 for a wrong call. */
int ada_driver_main(char *const *arguments);

/* Adds a rule file, or the bundled rules of that name. Prints errors; returns an exit status. */
int ada_driver_add_rules(ada_porter *porter, const char *name);

#endif
