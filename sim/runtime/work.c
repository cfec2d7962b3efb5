/* The one way onto a stream, and the captures that take work off it. */
#include "graph.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_STREAMS = 64 };

typedef struct capture {
    struct capture *next;
    unsigned long long id;
    int device;
    bool spoiled;
    ada_sim_script *script;
    musaStream_t streams[MAX_STREAMS]; /* the first is where it began */
    size_t stream_count;
} capture;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static capture *captures;
static unsigned long long last_id;
static _Thread_local unsigned long long host_waits;

/* The link to the stream's capture, or else the NULL at the end of the list. */
static capture **link_to(musaStream_t stream) {
    capture **link = &captures;
    for (; *link; link = &(*link)->next) {
        for (size_t i = 0; i < (*link)->stream_count; i++) {
            if ((*link)->streams[i] == stream) {
                return link;
            }
        }
    }
    return link;
}

static capture *find(unsigned long long id) {
    capture *found = captures;
    while (found && found->id != id) {
        found = found->next;
    }
    return found;
}

static musaError_t append(capture *self, struct MUgraphNode_st node) {
    ada_sim_script *script = self->script;
    if (self->spoiled) {
        return musaErrorStreamCaptureInvalidated;
    }
    if (script->count == script->capacity) {
        size_t capacity = script->capacity ? 2 * script->capacity : 4;
        struct MUgraphNode_st *grown = realloc(script->nodes, capacity * sizeof *grown);
        if (!grown) {
            self->spoiled = true;
            return musaErrorMemoryAllocation;
        }
        script->nodes = grown;
        script->capacity = capacity;
    }
    script->nodes[script->count++] = node;
    return musaSuccess;
}

musaError_t ada_sim_submit(musaStream_t stream, musaError_t (*run)(void *work), void *work,
                           void (*release)(void *work)) {
    musaError_t error = ada_sim_stream_check(stream, NULL);
    capture *taker = NULL;
    if (error == musaSuccess && stream) {
        pthread_mutex_lock(&lock);
        taker = *link_to(stream);
        error = taker ? append(taker, (struct MUgraphNode_st){run, work, release}) : musaSuccess;
        pthread_mutex_unlock(&lock);
    }
    if (error == musaSuccess && !taker) {
        error = run(work);
    }
    if (error != musaSuccess || !taker) {
        release(work);
    }
    return ada_sim_result(error);
}

musaError_t ada_sim_host_wait(musaStream_t stream) {
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    host_waits++;
    return ada_sim_capture_refuse(ada_sim_capture_id(stream));
}

musaError_t ada_sim_device_wait(void) {
    ADA_SIM_TRY(ada_sim_ready());
    host_waits++;
    musaError_t error = musaSuccess;
    pthread_mutex_lock(&lock);
    for (capture *each = captures; each; each = each->next) {
        if (each->device == ada_sim_current_device()) {
            each->spoiled = true;
            error = musaErrorStreamCaptureUnsupported;
        }
    }
    pthread_mutex_unlock(&lock);
    return ada_sim_result(error);
}

unsigned long long ada_sim_host_waits(void) {
    return host_waits;
}

musaError_t musaStreamBeginCapture(musaStream_t stream, musaStreamCaptureMode mode) {
    int device = 0;
    ADA_SIM_ENTER((unsigned)mode <= musaStreamCaptureModeRelaxed);
    ADA_SIM_TRY(ada_sim_stream_check(stream, &device));
    ADA_SIM_REQUIRE(stream && stream != musaStreamLegacy, musaErrorStreamCaptureUnsupported);
    capture *fresh = malloc(sizeof *fresh);
    ada_sim_script *script = calloc(1, sizeof *script);
    musaError_t error = musaErrorMemoryAllocation;
    if (fresh && script) {
        script->owners = 1;
        pthread_mutex_lock(&lock);
        capture **link = link_to(stream);
        error = *link ? musaErrorIllegalState : musaSuccess;
        if (error == musaSuccess) {
            *fresh = (capture){NULL, ++last_id, device, false, script, {stream}, 1};
            *link = fresh;
        }
        pthread_mutex_unlock(&lock);
    }
    if (error != musaSuccess) {
        free(fresh);
        free(script);
    }
    return ada_sim_result(error);
}

musaError_t musaStreamEndCapture(musaStream_t stream, musaGraph_t *graph) {
    ADA_SIM_ENTER(graph);
    *graph = NULL;
    pthread_mutex_lock(&lock);
    capture **link = link_to(stream);
    capture *ended = *link && (*link)->streams[0] == stream ? *link : NULL;
    if (ended) {
        *link = ended->next;
    }
    pthread_mutex_unlock(&lock);
    ADA_SIM_REQUIRE(ended, musaErrorIllegalState);
    ada_sim_script *script = ended->script;
    bool spoiled = ended->spoiled;
    free(ended);
    if (spoiled) {
        ada_sim_script_drop(script);
        return ada_sim_result(musaErrorStreamCaptureInvalidated);
    }
    return ada_sim_graph_new(script, graph);
}

musaError_t musaStreamGetCaptureInfo_v2(musaStream_t stream, musaStreamCaptureStatus *status,
                                        unsigned long long *id, musaGraph_t *graph,
                                        const musaGraphNode_t **dependencies,
                                        size_t *dependency_count) {
    ADA_SIM_ENTER(status);
    ADA_SIM_REQUIRE(!graph && !dependencies && !dependency_count, musaErrorNotSupported);
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    *status = musaStreamCaptureStatusNone;
    pthread_mutex_lock(&lock);
    const capture *found = *link_to(stream);
    if (found) {
        *status =
            found->spoiled ? musaStreamCaptureStatusInvalidated : musaStreamCaptureStatusActive;
    }
    if (found && id) {
        *id = found->id;
    }
    pthread_mutex_unlock(&lock);
    return musaSuccess;
}

musaError_t musaStreamIsCapturing(musaStream_t stream, musaStreamCaptureStatus *status) {
    return musaStreamGetCaptureInfo_v2(stream, status, NULL, NULL, NULL, NULL);
}

unsigned long long ada_sim_capture_id(musaStream_t stream) {
    if (!stream) {
        return 0; /* the default stream is never captured */
    }
    pthread_mutex_lock(&lock);
    const capture *found = *link_to(stream);
    unsigned long long id = found ? found->id : 0;
    pthread_mutex_unlock(&lock);
    return id;
}

musaError_t ada_sim_capture_refuse(unsigned long long id) {
    if (!id) {
        return musaSuccess;
    }
    pthread_mutex_lock(&lock);
    capture *found = find(id);
    if (found) {
        found->spoiled = true;
    }
    pthread_mutex_unlock(&lock);
    return ada_sim_result(found ? musaErrorStreamCaptureUnsupported : musaSuccess);
}

musaError_t ada_sim_capture_join(musaStream_t stream, unsigned long long id) {
    musaError_t error = musaSuccess;
    pthread_mutex_lock(&lock);
    capture *wanted = find(id);
    const capture *present = *link_to(stream);
    if (wanted && present != wanted) {
        if (present || !stream || wanted->stream_count == MAX_STREAMS) {
            wanted->spoiled = true;
            error = musaErrorStreamCaptureUnsupported;
        } else {
            wanted->streams[wanted->stream_count++] = stream;
        }
    }
    pthread_mutex_unlock(&lock);
    return ada_sim_result(error);
}
