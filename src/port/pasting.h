/* Handlers that gather the facts of pastes.h, and act on them. */
#ifndef ADA_PORT_PASTING_H
#define ADA_PORT_PASTING_H

#include "port/state.h"

/* Call these at each ## and #, and at each name of the table that is renamed. */
void ada_pasting_note_paste(ada_pass *self);
void ada_pasting_note_quoting(ada_pass *self);
void ada_pasting_note_argument(ada_pass *self, const ada_name *name);

/* Renames the present word if it is among the pass's `pasted`. Returns whether it is. */
bool ada_pasting_rename(ada_pass *self, ada_token word);

/* Call it at the end. */
void ada_pasting_report_quoted(ada_pass *self);

#endif
