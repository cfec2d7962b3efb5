/* Puts rotation between torch_musa and the runtime. Other libraries keep the runtime's own
 * functions and handles. The caller keeps two threads from installing or undoing at once. */
#ifndef ADA_GRAPH_HOOKS_H
#define ADA_GRAPH_HOOKS_H

#include "graph/rotation.h"

/* Whether `library` is loaded and launches graphs. */
bool ada_graph_hooks_suit(const char *library);

/* Returns NULL, or the cause of a failure, which leaves nothing hooked that was not before. */
const char *ada_graph_hooks_install(const char *library, size_t cap);

/* Stops handing out proxies. While any are left the hooks stay, to serve them. Returns 0 or an
 * errno value. */
int ada_graph_hooks_undo(void);

/* The process's rotation, or NULL before the first install. */
ada_rotation *ada_graph_hooks_rotation(void);

#endif
