/* Lets a process hold more graphs than the driver allows it executables.
 *
 * Callers get proxies in place of executables. At most `cap` proxies have an executable at a time;
 * one that has lost its own gets a new one from its graph at its next launch. The functions that
 * stand for the runtime's return its errors, pass on handles that are not proxies, and may be
 * called from any thread. */
#ifndef ADA_GRAPH_ROTATION_H
#define ADA_GRAPH_ROTATION_H

#include "graph/runtime.h"

#include <stdbool.h>

typedef struct ada_rotation ada_rotation;

typedef struct {
    size_t registered, evicted, reinstantiated, failed; /* since the start */
    size_t proxies, live, cap;                          /* now */
} ada_rotation_stats;

/* Returns NULL when memory runs out. */
ada_rotation *ada_rotation_new(const ada_graph_runtime *runtime, size_t cap);
/* No proxy may be left. */
void ada_rotation_delete(ada_rotation *self);

/* A lower cap takes effect when the next executable is made. */
void ada_rotation_set_cap(ada_rotation *self, size_t cap);
ada_rotation_stats ada_rotation_get_stats(ada_rotation *self);

int ada_rotation_instantiate(ada_rotation *self, void **handle, void *graph, void **error_node,
                             char *log, size_t log_size);
int ada_rotation_launch(ada_rotation *self, void *handle, void *stream);
int ada_rotation_destroy_executable(ada_rotation *self, void *handle);
int ada_rotation_destroy_graph(ada_rotation *self, void *graph);

/* Gives the runtime's own handle, for code that will call the runtime with it. That executable is
 * never evicted again. */
int ada_rotation_pin(ada_rotation *self, void *handle, void **executable);

#endif
