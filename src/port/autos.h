/* The uses of `auto` that nvcc takes and clang 14 refuses: a structured binding that a lambda
 * captures, a copy of a built-in variable such as threadIdx, and another name for a function. */
#ifndef ADA_PORT_AUTOS_H
#define ADA_PORT_AUTOS_H

#include "port/state.h"

void ada_autos_port(ada_pass *self, ada_token word);

#endif
