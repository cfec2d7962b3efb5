#include "exec/event.h"

#include "card/machine.h"
#include "exec/capture.h"

static void dispose(void *object) {
    ada_sim_event *self = object;
    ADA_SIM_NOTIFY(forget, &self->point)
    ada_sim_node_set_clear(&self->mark.tail);
}

ada_sim_event *ada_sim_event_new(bool timed) {
    ada_sim_event *self = ada_sim_object_new(sizeof *self, dispose);
    if (self) {
        self->device = ada_sim_current_device();
        self->timed = timed;
    }
    return self;
}

static musaError_t run_record(void *work) {
    ada_sim_event *self = work;
    clock_gettime(CLOCK_MONOTONIC, &self->time);
    self->recorded = true;
    ADA_SIM_NOTIFY(forget, &self->point)
    ADA_SIM_NOTIFY(follow, &self->point, ada_sim_turn_current()->point)
    return musaSuccess;
}

static musaError_t run_wait(void *work) {
    const ada_sim_event *self = work;
    ADA_SIM_NOTIFY(follow, ada_sim_turn_current()->point, &self->point)
    return musaSuccess;
}

musaError_t ada_sim_event_record(ada_sim_event *self, ada_sim_queue *queue) {
    const ada_sim_command record = {ADA_SIM_ORDER, 0, "musaEventRecord", run_record, NULL, self};
    bool taken = false;
    if (queue->device != self->device) {
        return musaErrorInvalidResourceHandle;
    }
    musaError_t error = ada_sim_capture_record(queue, &self->mark, &taken);
    self->recorded = self->recorded && !taken;
    return taken ? error : ada_sim_queue_push(queue, &record);
}

musaError_t ada_sim_event_hold_back(ada_sim_event *self, ada_sim_queue *queue) {
    const ada_sim_command wait = {ADA_SIM_ORDER, 0, "musaStreamWaitEvent", run_wait, NULL, self};
    bool taken = false;
    musaError_t error = ada_sim_capture_wait(queue, &self->mark, &taken);
    return taken ? error : ada_sim_queue_push(queue, &wait);
}

musaError_t ada_sim_event_wait(ada_sim_event *self, const char *name) {
    musaError_t error = ada_sim_capture_allow((ada_sim_host_call){name, .mark = &self->mark});
    if (!error) {
        ADA_SIM_NOTIFY(reach, &self->point)
    }
    return error;
}
