/* The porter, as the driver calls it. */
#ifndef ADA_PORT_PORTER_H
#define ADA_PORT_PORTER_H

#include "port/state.h"

/* As ada_porter_port, which uses a zeroed mode. */
ada_status ada_porter_port_in(const ada_porter *self, const ada_port_mode *mode, const char *source,
                              size_t length, const ada_port_options *options, ada_result *result);

#endif
