#include "exec/stream.h"

#include "card/machine.h"
#include "exec/capture.h"

musaError_t ada_sim_stream_submit(musaStream_t stream, const ada_sim_command *command) {
    ada_sim_queue *queue = ada_sim_queue_find(stream);
    if (!queue) {
        ada_sim_command_release(command);
        return musaErrorInvalidResourceHandle;
    }
    bool taken = false;
    musaError_t error = ada_sim_capture_offer(queue, command, &taken);
    error = taken ? error : ada_sim_queue_push(queue, command);
    ada_sim_object_drop(queue);
    return error;
}

musaError_t ada_sim_stream_wait(musaStream_t stream, const char *name) {
    ada_sim_queue *queue = ada_sim_queue_find(stream);
    if (!queue) {
        return musaErrorInvalidResourceHandle;
    }
    musaError_t error = ada_sim_capture_allow((ada_sim_host_call){name, .queue = queue});
    error = error ? error : ada_sim_queue_finish(queue);
    ada_sim_object_drop(queue);
    return error;
}

musaError_t ada_sim_device_wait(const char *name) {
    musaError_t error = ada_sim_capture_allow((ada_sim_host_call){name, .whole_device = true});
    return error ? error : ada_sim_queue_finish_all(ada_sim_current_device());
}
