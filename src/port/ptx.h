/* The handler for asm statements. */
#ifndef ADA_PORT_PTX_H
#define ADA_PORT_PTX_H

#include "port/state.h"

void ada_ptx_port(ada_pass *self, ada_token word);

#endif
