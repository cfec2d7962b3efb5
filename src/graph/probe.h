/* Measures how many executables the driver allows a process. */
#ifndef ADA_GRAPH_PROBE_H
#define ADA_GRAPH_PROBE_H

#include <stddef.h>

/* Loads the runtime at `path`, and makes executables of a small graph until it refuses or there are
 * `most`. Returns NULL, or the step that failed. It frees nothing, and a driver at its limit may be
 * unwell, so this is for a child process that then exits. */
const char *ada_graph_probe(const char *path, size_t most, size_t *limit);

#endif
