/* Copies and fills, which check their direction and their bounds as a card does. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

typedef enum { HOST, DEVICE, EITHER } side;

static bool lies_on(side wanted, const void *pointer, size_t size) {
    bool on_device = false;
    bool on_host = false;
    ada_sim_range_classify(pointer, size, &on_device, &on_host);
    return (on_device && wanted != HOST) || (on_host && wanted != DEVICE);
}

typedef struct {
    void *to;
    const void *from; /* NULL for a fill */
    int value;
    size_t size;
} transfer;

static musaError_t run_transfer(void *work) {
    const transfer *self = work;
    if (self->from) {
        memmove(self->to, self->from, self->size);
    } else {
        memset(self->to, self->value, self->size);
    }
    return musaSuccess;
}

static musaError_t submit(musaStream_t stream, transfer work) {
    transfer *copy = malloc(sizeof *copy);
    ADA_SIM_REQUIRE(copy, musaErrorMemoryAllocation);
    *copy = work;
    return ada_sim_submit(stream, run_transfer, copy, free);
}

musaError_t musaMemcpyAsync(void *to, const void *from, size_t size, musaMemcpyKind kind,
                            musaStream_t stream) {
    static const struct {
        side from, to;
    } sides[] = {
        [musaMemcpyHostToHost] = {HOST, HOST},     [musaMemcpyHostToDevice] = {HOST, DEVICE},
        [musaMemcpyDeviceToHost] = {DEVICE, HOST}, [musaMemcpyDeviceToDevice] = {DEVICE, DEVICE},
        [musaMemcpyDefault] = {EITHER, EITHER},
    };
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    ADA_SIM_REQUIRE((unsigned)kind <= musaMemcpyDefault, musaErrorInvalidMemcpyDirection);
    if (size) {
        ADA_SIM_REQUIRE(lies_on(sides[kind].from, from, size) && lies_on(sides[kind].to, to, size),
                        musaErrorInvalidValue);
        return submit(stream, (transfer){to, from, 0, size});
    }
    return musaSuccess;
}

musaError_t musaMemcpy(void *to, const void *from, size_t size, musaMemcpyKind kind) {
    return musaMemcpyAsync(to, from, size, kind, NULL);
}

musaError_t musaMemsetAsync(void *pointer, int value, size_t size, musaStream_t stream) {
    ADA_SIM_TRY(ada_sim_stream_check(stream, NULL));
    if (size) {
        ADA_SIM_REQUIRE(lies_on(DEVICE, pointer, size), musaErrorInvalidValue);
        return submit(stream, (transfer){pointer, NULL, value, size});
    }
    return musaSuccess;
}

musaError_t musaMemset(void *pointer, int value, size_t size) {
    return musaMemsetAsync(pointer, value, size, NULL);
}
