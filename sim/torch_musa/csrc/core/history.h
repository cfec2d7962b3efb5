/* The allocator's side of the history that core.h offers. */
#ifndef ADA_CORE_HISTORY_H
#define ADA_CORE_HISTORY_H

#include "core.h"

/* The context of an allocation that this thread makes now. It may run the program's code, so it is
 * called with no lock held. */
int ada_core_history_context(void);

void ada_core_history_add(ada_core_entry entry);

#endif
