/* The one way onto a stream. */
#include "runtime.h"

musaError_t ada_sim_submit(musaStream_t stream, musaError_t (*run)(void *work), void *work,
                           void (*release)(void *work)) {
    musaError_t error = ada_sim_stream_check(stream, NULL);
    if (error == musaSuccess) {
        error = run(work);
    }
    release(work);
    return ada_sim_result(error);
}
