/* The driver API's header. The simulator has its version, and none of its functions. */
#ifndef MUSA_H
#define MUSA_H

#include <musa_runtime_api.h>

#include <stdint.h>
#include <stdlib.h>

#define MUSA_VERSION MUSART_VERSION

#endif
