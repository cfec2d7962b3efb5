#include "graph.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -1 };

struct MUstream_st {
    int device;
    int priority;
};

static bool is_built_in(musaStream_t stream) {
    return !stream || stream == musaStreamLegacy || stream == musaStreamPerThread;
}

musaError_t ada_sim_stream_check(musaStream_t stream, int *device) {
    ADA_SIM_TRY(ada_sim_ready());
    if (!is_built_in(stream)) {
        ADA_SIM_TRY(ada_sim_handle_check(ADA_SIM_STREAM, stream));
    }
    if (device) {
        *device = is_built_in(stream) ? ada_sim_current_device() : stream->device;
    }
    return musaSuccess;
}

musaError_t musaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    ADA_SIM_ENTER(least && greatest);
    *least = LEAST_PRIORITY;
    *greatest = GREATEST_PRIORITY;
    return musaSuccess;
}

musaError_t musaStreamCreateWithPriority(musaStream_t *stream, unsigned flags, int priority) {
    ADA_SIM_ENTER(stream && flags <= musaStreamNonBlocking);
    *stream = ada_sim_handle_new(ADA_SIM_STREAM, sizeof **stream);
    ADA_SIM_REQUIRE(*stream, musaErrorMemoryAllocation);
    (*stream)->device = ada_sim_current_device();
    (*stream)->priority = priority < LEAST_PRIORITY ? GREATEST_PRIORITY : LEAST_PRIORITY;
    return musaSuccess;
}

musaError_t musaStreamCreateWithFlags(musaStream_t *stream, unsigned flags) {
    return musaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

musaError_t musaStreamCreate(musaStream_t *stream) {
    return musaStreamCreateWithFlags(stream, musaStreamDefault);
}

musaError_t musaStreamDestroy(musaStream_t stream) {
    ADA_SIM_TRY(ada_sim_ready());
    return ada_sim_result(ada_sim_handle_delete(ADA_SIM_STREAM, stream));
}

musaError_t musaStreamGetPriority(musaStream_t stream, int *priority) {
    ADA_SIM_ENTER(priority);
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    *priority = is_built_in(stream) ? LEAST_PRIORITY : stream->priority;
    return musaSuccess;
}

musaError_t musaStreamQuery(musaStream_t stream) {
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    return ada_sim_capture_refuse(ada_sim_capture_id(stream));
}

musaError_t musaStreamSynchronize(musaStream_t stream) {
    return ada_sim_host_wait(stream);
}
