/* The forms of the calls in which stream 0 is the thread's own. sim/per_thread.h leads here. */
#include "api/copy.h"

#pragma GCC visibility push(default)

// NOLINTBEGIN(bugprone-macro-parentheses): these are lists of parameters and of arguments
#define PER_THREAD(name, parameters, arguments)         \
    musaError_t name##_ptsz parameters {                \
        stream = stream ? stream : musaStreamPerThread; \
        return name arguments;                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

PER_THREAD(musaStreamQuery, (musaStream_t stream), (stream))
PER_THREAD(musaStreamSynchronize, (musaStream_t stream), (stream))
PER_THREAD(musaStreamWaitEvent, (musaStream_t stream, musaEvent_t event, unsigned flags),
           (stream, event, flags))
PER_THREAD(musaEventRecord, (musaEvent_t event, musaStream_t stream), (event, stream))
PER_THREAD(musaMemcpyAsync,
           (void *to, const void *from, size_t size, musaMemcpyKind kind, musaStream_t stream),
           (to, from, size, kind, stream))
PER_THREAD(musaMemsetAsync, (void *pointer, int value, size_t size, musaStream_t stream),
           (pointer, value, size, stream))
PER_THREAD(musaStreamBeginCapture, (musaStream_t stream, musaStreamCaptureMode mode),
           (stream, mode))
PER_THREAD(musaStreamEndCapture, (musaStream_t stream, musaGraph_t *graph), (stream, graph))
PER_THREAD(musaStreamIsCapturing, (musaStream_t stream, musaStreamCaptureStatus *status),
           (stream, status))
PER_THREAD(musaGraphLaunch, (musaGraphExec_t executable, musaStream_t stream), (executable, stream))

musaError_t musaMemcpy_ptds(void *to, const void *from, size_t size, musaMemcpyKind kind) {
    return ada_sim_copy_and_wait(to, from, size, kind, musaStreamPerThread);
}

musaError_t musaMemset_ptds(void *pointer, int value, size_t size) {
    return ada_sim_fill_and_wait(pointer, value, size, musaStreamPerThread);
}

#pragma GCC visibility pop
