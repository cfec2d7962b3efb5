#include "graph/hooks.h"

#include "redirect/got.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* Another thread may be inside a hook at any time, so the rotation is never deleted. */
static ada_rotation *rotation;
static ada_graph_runtime runtime;
static atomic_bool enabled;
static atomic_int instantiating;

static int instantiate(void **handle, void *graph, void **error_node, char *log, size_t size) {
    instantiating++;
    int error = enabled ? ada_rotation_instantiate(rotation, handle, graph, error_node, log, size)
                        : runtime.instantiate(handle, graph, error_node, log, size);
    instantiating--;
    return error;
}

static int launch(void *handle, void *stream) {
    return ada_rotation_launch(rotation, handle, stream);
}

static int destroy_executable(void *handle) {
    return ada_rotation_destroy_executable(rotation, handle);
}

static int destroy_graph(void *graph) {
    return ada_rotation_destroy_graph(rotation, graph);
}

static ada_got_hook hooks[] = {
    {"musaGraphInstantiate", NULL, (ada_function)instantiate},
    {"musaGraphLaunch", NULL, (ada_function)launch},
    {"musaGraphExecDestroy", NULL, (ada_function)destroy_executable},
    {"musaGraphDestroy", NULL, (ada_function)destroy_graph},
};
enum { HOOK_COUNT = sizeof hooks / sizeof *hooks };
static ada_got_patch patch = {.hooks = hooks, .hook_count = HOOK_COUNT};

static bool is_launch(const char *symbol) {
    return strncmp(symbol, "musaGraphLaunch", strlen("musaGraphLaunch")) == 0;
}

/* Whether this is a function that makes or takes an executable, and has no hook. */
static bool bypasses_hooks(const char *symbol) {
    static const char *const families[] = {"musaGraphExec", "musaGraphInstantiate",
                                           "musaGraphLaunch", "musaGraphUpload"};
    bool related = false;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        related = related || strncmp(symbol, families[i], strlen(families[i])) == 0;
    }
    for (size_t i = 0; related && i < HOOK_COUNT; i++) {
        related = strcmp(symbol, hooks[i].symbol) != 0;
    }
    return related;
}

bool ada_graph_hooks_suit(const char *library) {
    return ada_got_find_import(library, is_launch) != NULL;
}

static const char *cause(const char *what, const char *detail) {
    static char text[256];
    snprintf(text, sizeof text, "%s %s", what, detail);
    return text;
}

static const char *start(const char *library, size_t cap) {
    const char *path = ada_graph_runtime_path(library);
    const char *missing = path ? ada_graph_runtime_load(&runtime, path) : "musaGraphLaunch";
    if (missing) {
        return cause("the MUSA runtime has no", missing);
    }
    for (size_t i = 0; i < HOOK_COUNT; i++) {
        hooks[i].original = ada_got_find(path, hooks[i].symbol);
    }
    rotation = ada_rotation_new(&runtime, cap);
    return rotation ? NULL : "out of memory";
}

const char *ada_graph_hooks_install(const char *library, size_t cap) {
    const char *bypass = ada_got_find_import(library, bypasses_hooks);
    if (bypass) {
        return cause("this torch_musa calls a function that rotation does not know:", bypass);
    }
    const char *failure = rotation ? NULL : start(library, cap);
    if (failure) {
        return failure;
    }
    int error = ada_got_apply_to(&patch, library);
    if (error) {
        ada_graph_hooks_undo();
        return cause("cannot hook torch_musa:", strerror(error));
    }
    ada_rotation_set_cap(rotation, cap);
    enabled = true;
    return NULL;
}

int ada_graph_hooks_undo(void) {
    enabled = false;
    bool needed = !rotation || instantiating > 0 || ada_rotation_get_stats(rotation).proxies > 0;
    return needed ? 0 : ada_got_undo(&patch);
}

ada_rotation *ada_graph_hooks_rotation(void) {
    return rotation;
}
