/* Reads the tokens of one source, and hands those that matter to their handlers. */
#ifndef ADA_PORT_PASS_H
#define ADA_PORT_PASS_H

#include "port/state.h"

void ada_pass_run(ada_pass *self);

#endif
