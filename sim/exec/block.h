/* Runs blocks on the calling thread. */
#ifndef ADA_SIM_BLOCK_H
#define ADA_SIM_BLOCK_H

#include "exec/shared.h"

#include <sim/thread.h>

#include <stdatomic.h>

/* The blocks with the numbers from `first` up to `end`. */
typedef struct {
    uint64_t first, end;
} ada_sim_range;

/* One run of a kernel, which all of its cores share. */
typedef struct ada_sim_grid {
    const ada_sim_kernel *kernel;
    void (*run)(void); /* one of its forms */
    const void *arguments;
    ada_sim_shape shape;
    const ada_sim_shared_layout *shared;
    /* Unless NULL, is told of a barrier of the block that opens without a thread that has returned.
     */
    void (*short_barrier)(const ada_sim_lane *waiting, const ada_sim_lane *returned);
    /* In a cooperative launch, returns once all blocks have called it; false if they never will. */
    bool (*meet)(struct ada_sim_grid *self);
    /* Unless NULL, lets other blocks run for a while. It may take some from the caller's `rest`. */
    void (*give_way)(struct ada_sim_grid *self, ada_sim_range *rest);
    _Atomic uint64_t next;     /* the first block that no core has claimed */
    _Atomic musaError_t error; /* the first; no block begins after it */
} ada_sim_grid;

static inline uint64_t ada_sim_count_of(dim3 size) {
    uint64_t count = 0;
    return __builtin_mul_overflow((uint64_t)size.x * size.y, size.z, &count) ? UINT64_MAX : count;
}

/* Takes up to so many blocks for the caller. Returns false if none is left, or the kernel failed.
 */
bool ada_sim_blocks_claim(ada_sim_grid *grid, uint64_t count, ada_sim_range *claimed);

/* Takes blocks from the range and runs them. A trap or a deadlock ends that, and is described on
 * stderr. */
void ada_sim_blocks_run(ada_sim_grid *grid, ada_sim_range *rest);

/* The line at which a lane waits; or, in the checked form, at which it returned. */
static inline int ada_sim_lane_line(const ada_sim_lane *self) {
    return (int)((uint32_t)self->wait >> (unsigned)ADA_SIM_REASON_BITS);
}

/* Begins a message on stderr about a thread of the running block. */
void ada_sim_blocks_describe(const char *file, int line, const char *level, uint3 thread);

/* Called by a thread of the running kernel: ends the kernel with that error, and says nothing. */
__attribute__((noreturn)) void ada_sim_blocks_fail(musaError_t error);

/* The same, after a message that names the thread, `what` it did, and the diagnostic's id.
 * Without a `file`, it names the kernel's. */
__attribute__((noreturn)) void ada_sim_blocks_fail_at(musaError_t error, const char *file, int line,
                                                      const char *what, const char *id);

#endif
