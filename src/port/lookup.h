/* Questions about a name that several handlers ask. */
#ifndef ADA_PORT_LOOKUP_H
#define ADA_PORT_LOOKUP_H

#include "port/state.h"

ada_header_owner ada_lookup_owner(const ada_pass *self, const char *name, bool angled);

bool ada_lookup_has_own_cutlass(ada_pass *self);

/* Reports a missing name or header, or one whose MUSA spelling the SDK lacks. */
void ada_lookup_check(ada_pass *self, const ada_name *name, const char *at, ada_token subject);

/* Says that the source has defined a CUDA name for itself. That name is not ported until the
 * present branch of #if ends. */
void ada_lookup_keep(ada_pass *self, ada_token word);
bool ada_lookup_is_kept(const ada_pass *self, ada_token word);
void ada_lookup_leave_branch(ada_pass *self);

#endif
