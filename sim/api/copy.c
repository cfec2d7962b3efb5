/* Copies and fills, which check their direction and their bounds as a card does. */
#include "api/copy.h"

#include "api/entry.h"
#include "card/memory.h"
#include "exec/stream.h"

#include <stdlib.h>
#include <string.h>

typedef enum { HOST, DEVICE, EITHER } side;
typedef enum { NOWHERE, PAGEABLE, PINNED, ON_DEVICE } place;

/* A range that runs off the end of an allocation is nowhere. */
static place place_of(const void *pointer, size_t size) {
    const ada_sim_allocation found = ada_sim_memory_find(pointer, 1);
    if (!found.size) {
        return pointer && ada_sim_view(pointer) == pointer ? PAGEABLE : NOWHERE;
    }
    if (size > found.start + found.size - (uintptr_t)pointer) {
        return NOWHERE;
    }
    return found.kind == ADA_SIM_DEVICE ? ON_DEVICE : PINNED;
}

/* A card reaches pinned memory too. */
static bool lies_on(side wanted, place actual) {
    return actual == PINNED || (actual == ON_DEVICE && wanted != HOST) ||
           (actual == PAGEABLE && wanted != DEVICE);
}

typedef struct {
    void *to;
    const void *from; /* NULL for a fill */
    int value;
    size_t size;
} transfer;

static musaError_t run_transfer(void *work) {
    const transfer *self = work;
    const ada_sim_access read = {.start = self->from, .run = self->from ? self->size : 0};
    const ada_sim_access written = {.start = self->to, .run = self->size, .writes = true};
    ADA_SIM_TRY(ada_sim_command_access(&read));
    ADA_SIM_TRY(ada_sim_command_access(&written));
    if (self->from) {
        memmove(ada_sim_view(self->to), ada_sim_view(self->from), self->size);
    } else {
        memset(ada_sim_view(self->to), self->value, self->size);
    }
    return musaSuccess;
}

static musaError_t submit(musaStream_t stream, const char *name, transfer work) {
    transfer *kept = malloc(sizeof *kept);
    ADA_SIM_REQUIRE(kept, musaErrorMemoryAllocation);
    *kept = work;
    const ada_sim_command command = {
        work.from ? ADA_SIM_COPY : ADA_SIM_FILL, 0, name, run_transfer, free, kept};
    return ada_sim_command_submit(stream, &command);
}

static musaError_t copy(transfer work, musaMemcpyKind kind, musaStream_t stream, bool blocking) {
    static const struct {
        side from, to;
    } sides[] = {
        [musaMemcpyHostToHost] = {HOST, HOST},     [musaMemcpyHostToDevice] = {HOST, DEVICE},
        [musaMemcpyDeviceToHost] = {DEVICE, HOST}, [musaMemcpyDeviceToDevice] = {DEVICE, DEVICE},
        [musaMemcpyDefault] = {EITHER, EITHER},
    };
    const char *name = blocking ? "musaMemcpy" : "musaMemcpyAsync";
    ADA_SIM_TRY(ada_sim_ready());
    ADA_SIM_HOLD(ada_sim_queue, queue, ada_sim_queue_find(stream));
    ADA_SIM_REQUIRE((unsigned)kind <= musaMemcpyDefault, musaErrorInvalidMemcpyDirection);
    if (!work.size) {
        return musaSuccess;
    }
    const place from = place_of(work.from, work.size);
    const place to = place_of(work.to, work.size);
    ADA_SIM_REQUIRE(lies_on(sides[kind].from, from) && lies_on(sides[kind].to, to),
                    musaErrorInvalidValue);
    ADA_SIM_TRY(submit(stream, name, work));
    /* As in CUDA, the host does not wait for a copy within the device, even a blocking one. */
    const bool within_device = from == ON_DEVICE && to == ON_DEVICE;
    const bool within_host = from != ON_DEVICE && to != ON_DEVICE;
    const bool waits =
        blocking ? !within_device : (to == PAGEABLE || within_host) && !queue->capture;
    return ada_sim_result(waits ? ada_sim_stream_wait(stream, name) : musaSuccess);
}

musaError_t musaMemcpyAsync(void *to, const void *from, size_t size, musaMemcpyKind kind,
                            musaStream_t stream) {
    return copy((transfer){to, from, 0, size}, kind, stream, false);
}

musaError_t ada_sim_copy_and_wait(void *to, const void *from, size_t size, musaMemcpyKind kind,
                                  musaStream_t stream) {
    return copy((transfer){to, from, 0, size}, kind, stream, true);
}

musaError_t musaMemcpy(void *to, const void *from, size_t size, musaMemcpyKind kind) {
    return ada_sim_copy_and_wait(to, from, size, kind, NULL);
}

static musaError_t fill(transfer work, musaStream_t stream, const char *name) {
    ADA_SIM_TRY(ada_sim_ready());
    ADA_SIM_HOLD(ada_sim_queue, queue, ada_sim_queue_find(stream));
    if (!work.size) {
        return musaSuccess;
    }
    ADA_SIM_REQUIRE(lies_on(DEVICE, place_of(work.to, work.size)), musaErrorInvalidValue);
    return submit(stream, name, work);
}

musaError_t musaMemsetAsync(void *pointer, int value, size_t size, musaStream_t stream) {
    return fill((transfer){pointer, NULL, value, size}, stream, __func__);
}

musaError_t ada_sim_fill_and_wait(void *pointer, int value, size_t size, musaStream_t stream) {
    ADA_SIM_TRY(fill((transfer){pointer, NULL, value, size}, stream, "musaMemset"));
    const bool waits = size && place_of(pointer, size) == PINNED;
    return ada_sim_result(waits ? ada_sim_stream_wait(stream, "musaMemset") : musaSuccess);
}

musaError_t musaMemset(void *pointer, int value, size_t size) {
    return ada_sim_fill_and_wait(pointer, value, size, NULL);
}
