/* Graphs, and the executables that are made from them. */
#include "graph.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_EXECUTABLES = 2048 };

struct MUgraph_st {
    ada_sim_script *script;
};

struct MUgraphExec_st {
    ada_sim_script *script;
    int launches;         /* under way */
    pthread_mutex_t turn; /* launches of one executable follow each other */
};

/* Keeps a handle from being destroyed between its check and its use. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int executables;

void ada_sim_script_drop(ada_sim_script *self) {
    if (self && atomic_fetch_sub(&self->owners, 1) == 1) {
        for (size_t i = 0; i < self->count; i++) {
            self->nodes[i].release(self->nodes[i].work);
        }
        free(self->nodes);
        free(self);
    }
}

musaError_t ada_sim_graph_new(ada_sim_script *script, musaGraph_t *graph) {
    *graph = ada_sim_handle_new(ADA_SIM_GRAPH, sizeof **graph);
    if (!*graph) {
        ada_sim_script_drop(script);
        return ada_sim_result(musaErrorMemoryAllocation);
    }
    (*graph)->script = script;
    return musaSuccess;
}

/* Gives the caller a share of a graph's script. */
static musaError_t share(musaGraph_t graph, ada_sim_script **script) {
    pthread_mutex_lock(&lock);
    musaError_t error = ada_sim_handle_check(ADA_SIM_GRAPH, graph);
    if (error == musaSuccess) {
        *script = graph->script;
        atomic_fetch_add(&graph->script->owners, 1);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

musaError_t musaGraphGetNodes(musaGraph_t graph, musaGraphNode_t *nodes, size_t *count) {
    ada_sim_script *script = NULL;
    ADA_SIM_ENTER(count);
    ADA_SIM_TRY(share(graph, &script));
    for (size_t i = 0; nodes && i < *count; i++) {
        nodes[i] = i < script->count ? &script->nodes[i] : NULL;
    }
    if (!nodes || script->count < *count) {
        *count = script->count;
    }
    ada_sim_script_drop(script);
    return musaSuccess;
}

musaError_t musaGraphDebugDotPrint(musaGraph_t graph, const char *path, unsigned flags) {
    (void)flags;
    size_t count = 0;
    ADA_SIM_ENTER(path);
    ADA_SIM_TRY(musaGraphGetNodes(graph, NULL, &count));
    FILE *file = fopen(path, "we");
    ADA_SIM_REQUIRE(file, musaErrorInvalidValue);
    fputs("digraph dot {\n", file);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "  node%zu;\n", i);
        if (i > 0) {
            fprintf(file, "  node%zu -> node%zu;\n", i - 1, i);
        }
    }
    fputs("}\n", file);
    return ada_sim_result(fclose(file) == 0 ? musaSuccess : musaErrorUnknown);
}

musaError_t musaGraphDestroy(musaGraph_t graph) {
    ADA_SIM_TRY(ada_sim_ready());
    pthread_mutex_lock(&lock);
    musaError_t error = ada_sim_handle_check(ADA_SIM_GRAPH, graph);
    ada_sim_script *script = error == musaSuccess ? graph->script : NULL;
    ada_sim_handle_delete(ADA_SIM_GRAPH, graph);
    pthread_mutex_unlock(&lock);
    ada_sim_script_drop(script);
    return ada_sim_result(error);
}

musaError_t musaGraphInstantiate(musaGraphExec_t *executable, musaGraph_t graph,
                                 musaGraphNode_t *error_node, char *log, size_t log_size) {
    (void)error_node, (void)log, (void)log_size;
    ada_sim_script *script = NULL;
    ADA_SIM_ENTER(executable);
    ADA_SIM_TRY(share(graph, &script));
    pthread_mutex_lock(&lock);
    musaGraphExec_t fresh = executables < MAX_EXECUTABLES
                                ? ada_sim_handle_new(ADA_SIM_GRAPH_EXEC, sizeof *fresh)
                                : NULL;
    executables += fresh != NULL;
    pthread_mutex_unlock(&lock);
    if (!fresh) {
        ada_sim_script_drop(script);
        return ada_sim_result(musaErrorMemoryAllocation);
    }
    fresh->script = script;
    pthread_mutex_init(&fresh->turn, NULL);
    *executable = fresh;
    return musaSuccess;
}

static musaError_t count_launch(musaGraphExec_t executable, int change) {
    pthread_mutex_lock(&lock);
    musaError_t error = ada_sim_handle_check(ADA_SIM_GRAPH_EXEC, executable);
    if (error == musaSuccess) {
        executable->launches += change;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

musaError_t musaGraphLaunch(musaGraphExec_t executable, musaStream_t stream) {
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    ADA_SIM_REQUIRE(!ada_sim_capture_id(stream), musaErrorStreamCaptureUnsupported);
    ADA_SIM_TRY(count_launch(executable, +1));
    const ada_sim_script *script = executable->script;
    musaError_t error = musaSuccess;
    pthread_mutex_lock(&executable->turn);
    for (size_t i = 0; error == musaSuccess && i < script->count; i++) {
        error = script->nodes[i].run(script->nodes[i].work);
    }
    pthread_mutex_unlock(&executable->turn);
    count_launch(executable, -1);
    return ada_sim_result(error);
}

musaError_t musaGraphExecDestroy(musaGraphExec_t executable) {
    ADA_SIM_TRY(ada_sim_ready());
    ada_sim_script *script = NULL;
    pthread_mutex_lock(&lock);
    musaError_t error = ada_sim_handle_check(ADA_SIM_GRAPH_EXEC, executable);
    if (error == musaSuccess && executable->launches > 0) {
        error = musaErrorIllegalState;
    } else if (error == musaSuccess) {
        script = executable->script;
        pthread_mutex_destroy(&executable->turn);
        ada_sim_handle_delete(ADA_SIM_GRAPH_EXEC, executable);
        executables--;
    }
    pthread_mutex_unlock(&lock);
    ada_sim_script_drop(script);
    return ada_sim_result(error);
}
