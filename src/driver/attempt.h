/* One try at compiling a source, by one recipe. */
#ifndef ADA_DRIVER_ATTEMPT_H
#define ADA_DRIVER_ATTEMPT_H

#include "driver/compilation.h"

/* Those that return an int print their own errors, and return an exit status. */

/* Ports the source in memory, and works out the command. Call ada_attempt_free in any case. */
int ada_attempt_start(ada_attempt *self, ada_compilation *of, ada_recipe recipe);

/* Compiles until the compiler has read no header of the project's that was not ported, and then
 * puts the output in its place. What the compiler prints is kept, and not shown. */
int ada_attempt_run(ada_attempt *self);

/* Counts the traps that stand for PTX in the code that the compiler would see. SIZE_MAX if the
 * source cannot even be preprocessed. */
size_t ada_attempt_count_traps(ada_attempt *self);

void ada_attempt_free(ada_attempt *self);

#endif
