#include "graph/probe.h"

#include "graph/runtime.h"

#include <dlfcn.h>

enum { BYTES = 256, CAPTURE_MODE_GLOBAL = 0 };

/* An empty graph may cost the driver nothing, so this one fills a buffer. */
static const char *capture_fill(void *library, void **graph) {
    int (*allocate)(void **, size_t) = dlsym(library, "musaMalloc");
    int (*create_stream)(void **) = dlsym(library, "musaStreamCreate");
    int (*begin)(void *, int) = dlsym(library, "musaStreamBeginCapture");
    int (*fill)(void *, int, size_t, void *) = dlsym(library, "musaMemsetAsync");
    int (*end)(void *, void **) = dlsym(library, "musaStreamEndCapture");
    void *buffer = NULL;
    void *stream = NULL;
    if (!allocate || !create_stream || !begin || !fill || !end) {
        return "finding the runtime's capture functions";
    }
    if (allocate(&buffer, BYTES) || create_stream(&stream)) {
        return "starting a device";
    }
    if (begin(stream, CAPTURE_MODE_GLOBAL) || fill(buffer, 0, BYTES, stream) ||
        end(stream, graph)) {
        return "capturing a graph";
    }
    return NULL;
}

const char *ada_graph_probe(const char *path, size_t most, size_t *limit) {
    ada_graph_runtime runtime;
    void *library = dlopen(path, RTLD_NOW);
    if (!library || ada_graph_runtime_load(&runtime, path)) {
        return "loading the runtime";
    }
    void *graph = NULL;
    const char *failure = capture_fill(library, &graph);
    if (failure) {
        return failure;
    }
    /* Each is launched, since a driver may leave part of its work until then. */
    void *executable = NULL;
    *limit = 0;
    while (*limit < most && runtime.instantiate(&executable, graph, NULL, NULL, 0) == 0 &&
           runtime.launch(executable, NULL) == 0 && runtime.synchronize_device() == 0) {
        ++*limit;
    }
    return *limit ? NULL : "running a graph";
}
