/* Runs the blocks of a grid, and their threads.
 *
 * They run one after another on a single stack until a thread has to wait. From there on each in
 * its block gets a fiber, and they go in rounds: all run until they wait or return, and then the
 * warps that are complete, or else the block's barrier, are let go. If nothing can be, that is a
 * deadlock. */
#include "exec/block.h"

#include "exec/fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { RETURNED, READY, AT_BARRIER, IN_WARP, TRAPPED } thread_state;

typedef struct {
    thread_state state;
    uint32_t mask; /* the lanes that it waits for; once it is ready, those that came */
    uint64_t value;
    ada_sim_site site;
    uint3 index;
    ada_sim_fiber *fiber;
} thread;

ada_sim_block ada_sim_this_block;
ada_sim_place ada_sim_here;
uint64_t ada_sim_block_serial;
_Alignas(1024) unsigned char ada_sim_dynamic_shared[ADA_SIM_SHARED_BYTES];

static thread threads[ADA_SIM_BLOCK_THREADS];
static uint64_t exchanged[ADA_SIM_BLOCK_THREADS];
static ada_sim_tally tally;
static bool in_kernel;
static size_t dynamic_bytes;
static musaError_t failure;

/* The __shared__ variables that stand outside any function, and so belong to every block. */
static struct common_variable {
    void *start;
    size_t size;
} *common;
static size_t common_count;

/* Fibers are made at need. Those from `fibers_taken` on are free. */
static ada_sim_fiber *fibers[ADA_SIM_BLOCK_THREADS];
static unsigned fibers_taken;

static thread *wait_as(thread_state state, uint32_t mask, uint64_t value, ada_sim_site site) {
    if (!in_kernel) {
        fprintf(stderr, "%s:%d: error: host code called a __device__ function [sim-host-call]\n",
                site.file, site.line);
        abort();
    }
    thread *self = &threads[ada_sim_thread_number()];
    *self = (thread){state, mask, value, site, ada_sim_here.thread, self->fiber};
    ada_sim_here.split = true;
    ada_sim_fiber_pause();
    return self;
}

ada_sim_tally ada_sim_block_barrier(bool vote, ada_sim_site site) {
    wait_as(AT_BARRIER, 0, vote, site);
    return tally;
}

ada_sim_meeting ada_sim_warp_meet(uint32_t mask, uint64_t value, ada_sim_site site) {
    const thread *self = wait_as(IN_WARP, mask, value, site);
    return (ada_sim_meeting){self->mask,
                             &exchanged[(self - threads) / ADA_SIM_WARP * ADA_SIM_WARP]};
}

void ada_sim_trap(ada_sim_site site) {
    wait_as(TRAPPED, 0, 0, site);
    abort(); /* it is never resumed */
}

void ada_sim_blocks_fail(musaError_t error) {
    failure = error;
    ada_sim_trap((ada_sim_site){0});
}

/* NaN in every floating-point type, so that a read before a write shows. */
void ada_sim_shared_poison(void *start, size_t size) {
    memset(start, 0xff, size);
}

void ada_sim_shared_enlist(void *start, size_t size) {
    struct common_variable *grown = realloc(common, (common_count + 1) * sizeof *grown);
    if (grown) {
        common = grown;
        common[common_count++] = (struct common_variable){start, size};
    }
}

void ada_sim_shared_withdraw(const void *start) {
    for (size_t i = common_count; i-- > 0;) {
        if (common[i].start == start) {
            common[i] = common[--common_count];
        }
    }
}

static bool same_site(ada_sim_site a, ada_sim_site b) {
    return a.line == b.line && (a.file == b.file || strcmp(a.file, b.file) == 0);
}

/* The lanes that meet with `lane` now, or 0 if it has to wait for more. */
static uint32_t company_of(const thread *warp, unsigned lanes, unsigned lane) {
    const thread *self = &warp[lane];
    uint32_t came = 1U << lane;
    for (unsigned i = 0; i < lanes; i++) {
        bool alike = warp[i].state == IN_WARP && warp[i].mask == self->mask;
        bool awaited = (self->mask >> i) & (self->mask >> lane) & 1U;
        if (self->mask ? alike && awaited : alike && same_site(warp[i].site, self->site)) {
            came |= 1U << i;
        } else if (awaited && warp[i].state != RETURNED) {
            return 0;
        }
    }
    return came;
}

static bool release_warps(unsigned count) {
    bool any = false;
    for (unsigned number = 0; number < count; number++) {
        unsigned first = number - number % ADA_SIM_WARP;
        unsigned lanes = count - first < ADA_SIM_WARP ? count - first : ADA_SIM_WARP;
        uint32_t came = threads[number].state == IN_WARP
                            ? company_of(&threads[first], lanes, number - first)
                            : 0;
        for (uint32_t rest = came; rest; rest &= rest - 1) {
            unsigned member = first + (unsigned)__builtin_ctz(rest);
            exchanged[member] = threads[member].value;
            threads[member].mask = came;
            threads[member].state = READY;
            any = true;
        }
    }
    return any;
}

static void describe(const char *level, const thread *one, const char *doing) {
    uint3 block = ada_sim_this_block.index;
    fprintf(stderr, "%s:%d: %s: thread (%u,%u,%u) of block (%u,%u,%u) %s", one->site.file,
            one->site.line, level, one->index.x, one->index.y, one->index.z, block.x, block.y,
            block.z, doing);
}

static void describe_wait(const char *level, const thread *one) {
    describe(level, one, one->state == AT_BARRIER ? "waits at a barrier" : "waits for lanes ");
    if (one->state == IN_WARP) {
        fprintf(stderr, "0x%08x", one->mask);
    }
}

static musaError_t report_deadlock(const char *kernel, const thread *one, const thread *other) {
    describe_wait("error", one);
    fprintf(stderr, ": deadlock in kernel %s [sim-deadlock]\n", kernel);
    describe_wait("note", other);
    fputc('\n', stderr);
    return musaErrorLaunchTimeout;
}

/* With no warp able to go on, all that have not returned must stand at one barrier. */
static musaError_t release_barrier(const char *kernel, unsigned count) {
    const thread *first = NULL;
    tally = (ada_sim_tally){0};
    for (thread *one = threads; one < threads + count; one++) {
        if (one->state == RETURNED) {
            continue;
        }
        first = first ? first : one;
        if (one->state != first->state || one->mask != first->mask ||
            !same_site(one->site, first->site)) {
            return report_deadlock(kernel, first, one);
        }
        tally.threads++;
        tally.votes += one->value != 0;
    }
    for (thread *one = threads; one < threads + count; one++) {
        one->state = one->state == RETURNED ? RETURNED : READY;
    }
    return musaSuccess;
}

static musaError_t check_trap(const char *kernel, const thread *one) {
    if (one->state != TRAPPED) {
        return musaSuccess;
    }
    if (failure) {
        return failure;
    }
    describe("error", one, "trapped");
    fprintf(stderr, " in kernel %s [sim-trap]\n", kernel);
    return musaErrorLaunchFailure;
}

static void begin_block(uint3 index) {
    ada_sim_this_block.index = index;
    ada_sim_here = (ada_sim_place){0};
    ada_sim_block_serial++;
    ada_sim_shared_poison(ada_sim_dynamic_shared, dynamic_bytes);
    for (size_t i = 0; i < common_count; i++) {
        ada_sim_shared_poison(common[i].start, common[i].size);
    }
}

/* Holds unless the running block was the last. */
static bool begin_next_block(void) {
    uint3 at = ada_sim_this_block.index;
    const uint3 size = ada_sim_this_block.grid_size;
    if (++at.x == size.x) {
        at.x = 0;
        if (++at.y == size.y) {
            at.y = 0;
            at.z++;
        }
    }
    if (at.z < size.z) {
        begin_block(at);
    }
    return at.z < size.z;
}

static void run_until_split(const void *argument) {
    const ada_sim_kernel *kernel = argument;
    do {
        kernel->run(kernel->arguments);
    } while (!ada_sim_here.split && begin_next_block());
}

/* Starts the thread `number`, which runs on through the later ones, and the later blocks, until
 * one is split. */
static musaError_t start(const ada_sim_kernel *kernel, unsigned number) {
    uint3 size = ada_sim_this_block.size;
    ada_sim_fiber **fiber = &fibers[fibers_taken];
    *fiber = *fiber ? *fiber : ada_sim_fiber_new();
    if (!*fiber) {
        return musaErrorMemoryAllocation;
    }
    ada_sim_here.thread =
        (uint3){number % size.x, number / size.x % size.y, number / size.x / size.y};
    threads[number].state = RETURNED;
    if (!ada_sim_fiber_start(*fiber, run_until_split, kernel)) {
        return musaSuccess;
    }
    thread *waiting = &threads[ada_sim_thread_number()];
    waiting->fiber = fibers[fibers_taken++];
    return check_trap(kernel->name, waiting);
}

static musaError_t resume_ready(const ada_sim_kernel *kernel, unsigned count) {
    musaError_t error = musaSuccess;
    for (thread *one = threads; one < threads + count && !error; one++) {
        if (one->state == READY) {
            ada_sim_here.thread = one->index;
            one->state = RETURNED;
            fibers_taken -= !ada_sim_fiber_resume(one->fiber);
            error = check_trap(kernel->name, one);
        }
    }
    return error;
}

static musaError_t run_split(const ada_sim_kernel *kernel) {
    uint3 size = ada_sim_this_block.size;
    unsigned count = size.x * size.y * size.z;
    unsigned first_to_wait = ada_sim_thread_number();
    musaError_t error = musaSuccess;
    for (unsigned number = 0; number < first_to_wait; number++) {
        threads[number].state = RETURNED;
    }
    for (unsigned number = first_to_wait + 1; number < count && !error; number++) {
        error = start(kernel, number);
    }
    while (!error && fibers_taken) {
        error = release_warps(count) ? musaSuccess : release_barrier(kernel->name, count);
        error = error ? error : resume_ready(kernel, count);
    }
    return error;
}

musaError_t ada_sim_blocks_run(const ada_sim_kernel *kernel, const ada_sim_shape *shape) {
    musaError_t error = musaSuccess;
    ada_sim_this_block.grid_size = (uint3){shape->grid.x, shape->grid.y, shape->grid.z};
    ada_sim_this_block.size = (uint3){shape->block.x, shape->block.y, shape->block.z};
    dynamic_bytes = shape->shared_bytes;
    failure = musaSuccess;
    in_kernel = true;
    begin_block((uint3){0});
    do {
        fibers_taken = 0;
        error = start(kernel, 0);
        error = error || !ada_sim_here.split ? error : run_split(kernel);
    } while (!error && begin_next_block());
    in_kernel = false;
    return error;
}
