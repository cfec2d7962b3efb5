#include "graph.h"

#include <time.h>

struct MUevent_st {
    int device;
    bool timed;
    bool recorded;
    struct timespec time;
    unsigned long long capture; /* the one that it was last recorded in, or 0 */
};

static musaError_t check_event(musaEvent_t event) {
    ADA_SIM_TRY(ada_sim_ready());
    return ada_sim_result(ada_sim_handle_check(ADA_SIM_EVENT, event));
}

musaError_t musaEventCreateWithFlags(musaEvent_t *event, unsigned flags) {
    ADA_SIM_ENTER(event && flags <= musaEventBlockingSync + musaEventDisableTiming);
    *event = ada_sim_handle_new(ADA_SIM_EVENT, sizeof **event);
    ADA_SIM_REQUIRE(*event, musaErrorMemoryAllocation);
    (*event)->device = ada_sim_current_device();
    (*event)->timed = !(flags & (unsigned)musaEventDisableTiming);
    return musaSuccess;
}

musaError_t musaEventCreate(musaEvent_t *event) {
    return musaEventCreateWithFlags(event, musaEventDefault);
}

musaError_t musaEventDestroy(musaEvent_t event) {
    ADA_SIM_TRY(ada_sim_ready());
    return ada_sim_result(ada_sim_handle_delete(ADA_SIM_EVENT, event));
}

musaError_t musaEventRecord(musaEvent_t event, musaStream_t stream) {
    int device = 0;
    ADA_SIM_TRY(check_event(event));
    ADA_SIM_TRY(ada_sim_stream_check(stream, &device));
    ADA_SIM_REQUIRE(device == event->device, musaErrorInvalidResourceHandle);
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->recorded = true;
    event->capture = ada_sim_capture_id(stream);
    return musaSuccess;
}

musaError_t musaStreamWaitEvent(musaStream_t stream, musaEvent_t event, unsigned flags) {
    ADA_SIM_ENTER(flags == 0);
    ADA_SIM_TRY(check_event(event));
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    return ada_sim_capture_join(stream, event->capture);
}

musaError_t musaEventQuery(musaEvent_t event) {
    ADA_SIM_TRY(check_event(event));
    return ada_sim_capture_refuse(event->capture);
}

musaError_t musaEventSynchronize(musaEvent_t event) {
    return musaEventQuery(event);
}

musaError_t musaEventElapsedTime(float *milliseconds, musaEvent_t start, musaEvent_t end) {
    ADA_SIM_ENTER(milliseconds);
    ADA_SIM_TRY(musaEventQuery(start));
    ADA_SIM_TRY(musaEventQuery(end));
    ADA_SIM_REQUIRE(start->timed && start->recorded && end->timed && end->recorded &&
                        start->device == end->device,
                    musaErrorInvalidResourceHandle);
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return musaSuccess;
}
