/* Sends launches on stream 0 to the thread's own stream, as --default-stream per-thread does. */
#ifndef ADA_PORT_LAUNCHES_H
#define ADA_PORT_LAUNCHES_H

#include "port/state.h"

/* Call it at each '<'. */
void ada_launches_port(ada_pass *self);

#endif
