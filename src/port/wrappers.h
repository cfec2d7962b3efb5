/* A project's own layer may define cudaFree to call musaFree. Renamed, it would call itself. */
#ifndef ADA_PORT_WRAPPERS_H
#define ADA_PORT_WRAPPERS_H

#include "port/state.h"

/* Call it at each name of the table. Returns true if the present word must stay as it is. */
bool ada_wrappers_port(ada_pass *self, ada_token word, const ada_name *name);

#endif
