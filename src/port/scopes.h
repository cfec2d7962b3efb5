/* Names that are CUDA's or PyTorch's only in some places. */
#ifndef ADA_PORT_SCOPES_H
#define ADA_PORT_SCOPES_H

#include "port/state.h"

/* How many names qualify the present word: 2 for `a::b::word`. */
size_t ada_scopes_qualifiers(const ada_pass *self);

/* The distance back to the bracket around the present word, or 0. Counts the commas since. */
size_t ada_scopes_find_opening(const ada_pass *self, size_t *commas);

void ada_scopes_port(ada_pass *self, ada_token word, const ada_name *name);
void ada_scopes_note_namespace(ada_pass *self, ada_token word);

/* DLPack's `kDLCUDA`: torch gives a MUSA tensor as `kDLExtDev`. */
void ada_scopes_dlpack_device(ada_pass *self, ada_token word);

#endif
