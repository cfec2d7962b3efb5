/* The simulator's own: how compiled kernels and libmusart work together.
 *
 * One kernel runs at a time in a process, one block after another, so the running thread's place
 * and its shared memory are plain globals, and every result can be repeated. */
#ifndef ADA_SIM_LAUNCH_H
#define ADA_SIM_LAUNCH_H

#include <musa_runtime_api.h>
#include <vector_types.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The most that any model has. Shuffles and votes work in groups of 32 even where warpSize is 128.
 */
enum {
    ADA_SIM_WARP = 32,
    ADA_SIM_BLOCK_THREADS = 1024,
    ADA_SIM_SHARED_BYTES = 192 * 1024,
};

typedef struct {
    uint3 index, size, grid_size;
} ada_sim_block;

/* To a kernel this is constant, as none of its code outlasts the block. Saying so lets the
 * compiler move what is computed from it out of the loop over threads. */
#ifdef __MUSACC__
extern const ada_sim_block ada_sim_this_block;
#else
extern ada_sim_block ada_sim_this_block;
#endif

typedef struct {
    uint3 thread;
    bool split; /* a thread of this block has waited, so the rest each get a stack of their own */
} ada_sim_place;

extern ada_sim_place ada_sim_here;
extern uint64_t ada_sim_block_serial; /* differs for each block that ever runs */
extern unsigned char ada_sim_dynamic_shared[ADA_SIM_SHARED_BYTES];

/* Fills shared memory with what it holds when a block begins. */
void ada_sim_shared_poison(void *start, size_t size);
/* Has that done for every block from now on, or no longer. */
void ada_sim_shared_enlist(void *start, size_t size);
void ada_sim_shared_withdraw(const void *start);

/* What stands between <<< and >>>. The kernel that is called next on this thread takes it. */
typedef struct ada_sim_shape {
    dim3 grid, block;
    size_t shared_bytes;
    musaStream_t stream;
    bool taken;
    struct ada_sim_shape *outer;
} ada_sim_shape;

void ada_sim_shape_push(ada_sim_shape *shape);
void ada_sim_shape_pop(void);

typedef struct {
    const char *name;
    int arch;
    /* Runs the threads of a block from ada_sim_here.thread on; only that one, once it is split. */
    void (*run)(const void *arguments);
    void (*release)(void *arguments);
    void *arguments;
} ada_sim_kernel;

/* The second form of a kernel that mcc compiles, which reports each access to the strict checks. */
typedef struct {
    void (*run)(const void *arguments); /* NULL if there is none */
    size_t argument_bytes;
} ada_sim_checked_form;

/* Each submits the kernel, and takes over its arguments. A failure becomes the last error. */
void ada_sim_launch_forms(ada_sim_kernel kernel, ada_sim_checked_form checked);
void ada_sim_launch(ada_sim_kernel kernel);

/* How many kernels have run in this process, replays included. */
uint64_t ada_sim_launch_count(void);

/* A line of the source, for messages. */
typedef struct {
    const char *file;
    int line;
} ada_sim_site;

typedef struct {
    int threads, votes;
} ada_sim_tally;

/* Waits for every thread of the block that has not returned. */
ada_sim_tally ada_sim_block_barrier(bool vote, ada_sim_site site);

typedef struct {
    uint32_t lanes;         /* those that came */
    const uint64_t *values; /* by lane; good until this thread waits again */
} ada_sim_meeting;

/* Waits for the lanes in `mask` that have not returned. A mask of 0 means whichever lanes come to
 * the same site. */
ada_sim_meeting ada_sim_warp_meet(uint32_t mask, uint64_t value, ada_sim_site site);

/* Ends the kernel with musaErrorLaunchFailure. */
__attribute__((noreturn)) void ada_sim_trap(ada_sim_site site);

/* The running thread's number in its block. */
static inline unsigned ada_sim_thread_number(void) {
    const uint3 at = ada_sim_here.thread, size = ada_sim_this_block.size;
    return (at.z * size.y + at.y) * size.x + at.x;
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
