/* MUSAGraph's calls to the runtime, in the order that torch_musa makes them. */
#include "core.h"

static bool in_this_capture(musaStream_t stream, void *context) {
    const ada_core_graph *self = context;
    musaStreamCaptureStatus status = musaStreamCaptureStatusNone;
    unsigned long long id = 0;
    musaStreamGetCaptureInfo_v2(stream, &status, &id, NULL, NULL, NULL);
    return status == musaStreamCaptureStatusActive && id == self->capture;
}

musaError_t ada_core_graph_begin(ada_core_graph *self, musaStreamCaptureMode mode) {
    musaStreamCaptureStatus status = musaStreamCaptureStatusNone;
    musaError_t error = ada_core_pool_begin(self->device, self->pool, in_this_capture, self);
    error = error ? error : musaStreamBeginCapture(self->stream, mode);
    return error ? error
                 : musaStreamGetCaptureInfo_v2(self->stream, &status, &self->capture, NULL, NULL,
                                               NULL);
}

musaError_t ada_core_graph_end(ada_core_graph *self) {
    musaError_t error = musaStreamEndCapture(self->stream, &self->graph);
    return error ? error : ada_core_pool_end(self->device, self->pool);
}

musaError_t ada_core_graph_instantiate(ada_core_graph *self) {
    return musaGraphInstantiate(&self->executable, self->graph, NULL, NULL, 0);
}

musaError_t ada_core_graph_count_nodes(size_t *count, const ada_core_graph *self) {
    return musaGraphGetNodes(self->graph, NULL, count);
}

musaError_t ada_core_graph_replay(const ada_core_graph *self) {
    int previous = 0;
    musaError_t error = musaGetDevice(&previous);
    if (error == musaSuccess) {
        musaSetDevice(self->device);
        error = musaGraphLaunch(self->executable, ada_core_current_stream(self->device));
        musaSetDevice(previous);
    }
    return error;
}

musaError_t ada_core_graph_print(const ada_core_graph *self, const char *path) {
    enum { VERBOSE = 1U << 10U };
    return musaGraphDebugDotPrint(self->graph, path, VERBOSE);
}

musaError_t ada_core_graph_destroy(const ada_core_graph *self) {
    return musaGraphDestroy(self->graph);
}

musaError_t ada_core_graph_destroy_executable(ada_core_graph *self) {
    musaError_t error = musaGraphExecDestroy(self->executable);
    self->executable = NULL;
    return error;
}
