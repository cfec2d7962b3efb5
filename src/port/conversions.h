/* Handlers for the names that a build converts at the call: see names/converted.h. */
#ifndef ADA_PORT_CONVERSIONS_H
#define ADA_PORT_CONVERSIONS_H

#include "names/converted.h"
#include "port/state.h"

/* Holds if the source is built, or is checked as a build would port it. */
static inline bool ada_conversions_have_headers(const ada_pass *self) {
    return self->mode->has_prelude || self->mode->ptx.stage == ADA_PTX_CHECKING;
}

/* Holds if, besides, it was written for CUDA. */
static inline bool ada_conversions_for_cuda(const ada_pass *self) {
    return ada_conversions_have_headers(self) && self->mode->numbers.posed_release;
}

/* The ADA_USES_ bits for a group's header. */
unsigned ada_conversions_uses(ada_converted_group group);

/* Holds if the name stays, for a header to define. It notes which header. */
bool ada_conversions_keep(ada_pass *self, const ada_name *name);

/* Holds for a type or a constant of tensor maps, which a build declares. It notes their header for
 * their functions too, which fail. */
bool ada_conversions_declare(ada_pass *self, const ada_name *name);

#endif
