#include "exec/grid.h"

#include "exec/crew.h"
#include "exec/turns.h"

#include <sim/thread.h>

#include <time.h>

/* In nanoseconds: the time to judge a kernel by; the work that pays for waking the helpers; the
 * work that a core takes at once; and the cost of an atomic that cores contend for. */
enum { TRIAL = 20000, WORTH_SHARING = 100000, PORTION = 50000, CONTENDED_ATOMIC = 60 };

typedef struct {
    ada_sim_grid *grid;
    uint64_t portion;
} sharing;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((double)time.tv_sec * 1e9) + (double)time.tv_nsec;
}

static void take_portions(void *argument) {
    sharing *self = argument;
    ada_sim_block.in_company = true;
    for (ada_sim_range range; ada_sim_blocks_claim(self->grid, self->portion, &range);) {
        ada_sim_turns_run(self->grid, range);
    }
    ada_sim_block.in_company = false;
}

void ada_sim_grid_run(ada_sim_grid *self, unsigned cores) {
    const uint64_t count = ada_sim_count_of(self->shape.grid);
    self->give_way = ada_sim_turns_give_way;
    if (cores < 2 || count < 3) {
        self->next = count;
        ada_sim_turns_run(self, (ada_sim_range){0, count});
        return;
    }
    const double start = now();
    const uint64_t atomics_before = ada_sim_running.atomics;
    ada_sim_range range = {0};
    while (ada_sim_blocks_claim(self, range.end ? range.end : 1, &range)) {
        ada_sim_turns_run(self, range);
        const uint64_t done = self->next;
        if (done >= count) {
            return;
        }
        const double taken = now() - start;
        const double each = taken / (double)done;
        const double atomics = (double)(ada_sim_running.atomics - atomics_before);
        if (taken > TRIAL && each * (double)(count - done) > WORTH_SHARING &&
            atomics * CONTENDED_ATOMIC < taken) {
            sharing rest = {self, 1 + (uint64_t)(PORTION / each)};
            ada_sim_crew_run(cores - 1, take_portions, &rest);
            return;
        }
    }
}
