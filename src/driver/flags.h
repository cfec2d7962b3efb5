/* What the driver may ask of translated options, beyond the public API. */
#ifndef ADA_DRIVER_FLAGS_H
#define ADA_DRIVER_FLAGS_H

#include "torchada_flags.h"

/* Holds if they named one of CUDA's libraries. */
bool ada_flags_link_cuda(const ada_flags *self);

#endif
