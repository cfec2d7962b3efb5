/* The scheduler of a block's threads.
 *
 * If none of them can wait, they run one after another on a single stack. Otherwise each has a
 * stack of its own. A warp runs in rounds, each lane until it waits or returns, for as long as its
 * lanes wait only for each other; then comes the next warp. After the last, the barriers that are
 * complete are opened. If nothing can go on, that is a deadlock. */
#include "exec/block.h"

#include "exec/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* After so many rounds a warp gives way, in case it spins for another. */
enum { ROUND_LIMIT = 256, WARPS = ADA_SIM_BLOCK_THREADS / ADA_SIM_WARP };

/* After so many steps without them, the lanes that are ahead go on, in case the others spin for
 * them. */
enum { PATIENCE = 16 * 1024 };

/* After so many steps and rests with no barrier, a block gives way, in case it spins for another.
 */
enum { SPIN_LIMIT = 4 * 1024 };

/* Each mask has a bit for each lane. A lane that is in none has returned. */
typedef struct {
    ada_sim_lane *lanes;
    uint32_t ready, meeting, held, resting, stepping;
    uint32_t linked; /* those that `next` leads through */
    unsigned passed; /* how many steps in a row have left lanes waiting */
    bool uneven;     /* the held ones are not at one barrier */
} warp;

typedef struct {
    ada_sim_grid *grid;
    ada_sim_core *core;
    ada_sim_range *rest;
    unsigned threads, warp_count, spins;
    bool failed;
    warp warps[WARPS];
} block;

static ADA_SIM_OF_CORE block *running;

#define EACH_LANE(lane, group, mask)                                                \
    for (uint32_t rest_ = (mask); rest_ && ((lane) = lowest((group), rest_), true); \
         rest_ &= rest_ - 1)

static ada_sim_lane *lowest(const warp *group, uint32_t mask) {
    return &group->lanes[__builtin_ctz(mask)];
}

static ada_sim_reason reason_of(const ada_sim_lane *lane) {
    return lane->wait % (1U << (unsigned)ADA_SIM_REASON_BITS);
}

static uint32_t who_of(const ada_sim_lane *lane) {
    return (uint32_t)(lane->wait >> 32U);
}

static bool wait_alike(const ada_sim_lane *a, const ada_sim_lane *b) {
    return a->wait == b->wait && (a->file == b->file || strcmp(a->file, b->file) == 0);
}

/* Holds for the kernel's first failure, which is the one to describe. */
static bool fail(block *self, musaError_t error) {
    musaError_t none = musaSuccess;
    self->failed = true;
    return atomic_compare_exchange_strong(&self->grid->error, &none, error);
}

void ada_sim_blocks_describe(const char *file, int line, const char *level, uint3 thread) {
    const uint3 at = ada_sim_block.index;
    fputs(file ? file : running->grid->kernel->file, stderr);
    if (line) {
        fprintf(stderr, ":%d", line);
    }
    fprintf(stderr, ": %s: thread (%u,%u,%u) of block (%u,%u,%u) ", level, thread.x, thread.y,
            thread.z, at.x, at.y, at.z);
}

static void describe_wait(const char *level, const ada_sim_lane *lane) {
    ada_sim_blocks_describe(lane->file, ada_sim_lane_line(lane), level, lane->index);
    if (reason_of(lane) == ADA_SIM_FOR_LANES) {
        fprintf(stderr, "waits for lanes 0x%08x", who_of(lane));
    } else {
        fputs(reason_of(lane) == ADA_SIM_FOR_GRID ? "waits for the grid" : "waits at a barrier",
              stderr);
    }
}

static void report_deadlock(block *self) {
    const ada_sim_lane *one = NULL;
    const ada_sim_lane *other = NULL;
    const ada_sim_lane *lane = NULL;
    for (const warp *each = self->warps; each < self->warps + self->warp_count; each++) {
        EACH_LANE(lane, each, each->meeting | each->held) {
            one = one ? one : lane;
            other = other || wait_alike(one, lane) ? other : lane;
        }
    }
    if (fail(self, musaErrorLaunchTimeout) && one) {
        describe_wait("error", one);
        fprintf(stderr, ": deadlock in kernel %s [sim-deadlock]\n", self->grid->kernel->name);
        if (other) {
            describe_wait("note", other);
            fputc('\n', stderr);
        }
    }
}

void ada_sim_blocks_fail(musaError_t error) {
    fail(running, error);
    ada_sim_context_jump(&running->core->scheduler.context);
    abort();
}

void ada_sim_blocks_fail_at(musaError_t error, const char *file, int line, const char *what,
                            const char *id) {
    if (fail(running, error)) {
        ada_sim_blocks_describe(file, line, "error", ada_sim_running.index);
        fprintf(stderr, "%s in kernel %s [%s]\n", what, running->grid->kernel->name, id);
    }
    ada_sim_blocks_fail(error);
}

static void enter(ada_sim_core *core, ada_sim_lane *lane) {
    ada_sim_running.lane = lane;
    ada_sim_running.index = lane->index;
    ada_sim_context_switch(&core->scheduler.context, &lane->context);
}

/* Files the lanes in `mask`, which all wait as `lane` does. */
static void file_under_reason(warp *self, const ada_sim_lane *lane, uint32_t mask) {
    const ada_sim_reason reason = reason_of(lane);
    if (reason == ADA_SIM_FOR_LANES) {
        self->meeting |= mask;
    } else if (reason == ADA_SIM_FOR_A_WHILE) {
        self->resting |= mask;
    } else if (reason == ADA_SIM_FOR_STEP) {
        self->stepping |= mask;
    } else if (reason != ADA_SIM_RETURNED) {
        self->uneven = self->uneven || (self->held && !wait_alike(lane, lowest(self, self->held)));
        self->held |= mask;
    }
}

/* Runs the ready lanes once. Returns whether they all stopped at one place. */
static bool run_round(block *self, warp *group) {
    const uint32_t mask = group->ready;
    ada_sim_lane *const first = lowest(group, mask);
    ada_sim_lane *const end = &self->core->scheduler;
    ada_sim_lane *lane = NULL;
    if (group->linked != mask) {
        EACH_LANE(lane, group, mask) {
            const uint32_t later = rest_ & (rest_ - 1);
            lane->next = later ? lowest(group, later) : end;
        }
        group->linked = mask;
    }
    group->ready = 0;
    enter(self->core, first);
    uint64_t waits = 0;
    uintptr_t files = 0;
    for (const ada_sim_lane *each = first; mask == UINT32_MAX && each < first + ADA_SIM_WARP;
         each++) {
        waits |= each->wait ^ first->wait;
        files |= (uintptr_t)each->file ^ (uintptr_t)first->file;
    }
    EACH_LANE(lane, group, mask == UINT32_MAX ? 0 : mask) {
        waits |= lane->wait ^ first->wait;
        files |= (uintptr_t)lane->file ^ (uintptr_t)first->file;
    }
    const bool together = !waits && (!files || reason_of(first) == ADA_SIM_RETURNED);
    if (together) {
        file_under_reason(group, first, mask);
    }
    EACH_LANE(lane, group, together || self->failed ? 0 : mask) {
        file_under_reason(group, lane, rest_ & -rest_);
    }
    return together;
}

/* Those that can go on by themselves, sooner or later. */
static uint32_t unhindered(const warp *self) {
    return self->ready | self->resting | self->stepping;
}

/* The lanes that meet with the lowest of `candidates` now, or 0 if it has to wait for more. */
static uint32_t company_of(const warp *self, uint32_t candidates) {
    const ada_sim_lane *one = lowest(self, candidates);
    const uint32_t own = candidates & -candidates;
    const uint32_t wanted = who_of(one);
    if (wanted && !(wanted & own)) {
        return own;
    }
    uint32_t came = 0;
    const ada_sim_lane *lane = NULL;
    EACH_LANE(lane, self, wanted ? self->meeting & wanted : self->meeting) {
        if (wanted ? who_of(lane) == wanted : wait_alike(lane, one)) {
            came |= rest_ & -rest_;
        }
    }
    const uint32_t alive = unhindered(self) | self->meeting | self->held;
    return wanted & alive & ~came ? 0 : came;
}

static void release_lanes(block *self, warp *group, uint32_t came) {
    uint64_t *values = self->core->values + (group->lanes - self->core->lanes);
    ada_sim_lane *lane = NULL;
    EACH_LANE(lane, group, came) {
        values[__builtin_ctz(rest_)] = lane->value;
        lane->came = came;
    }
    group->meeting &= ~came;
    group->ready |= came;
}

/* `together` says that the lanes of the last round are at one place. */
static void hold_meetings(block *self, warp *group, bool together) {
    if (together && group->meeting == group->linked &&
        who_of(lowest(group, group->meeting)) == UINT32_MAX && !group->held && !unhindered(group)) {
        release_lanes(self, group, group->meeting);
    }
    for (uint32_t rest = group->meeting; rest; rest &= (rest - 1) & group->meeting) {
        release_lanes(self, group, company_of(group, rest));
    }
}

/* A warp that moves in step comes together again because those that are behind go first. */
static void take_step(warp *self) {
    uint32_t behind = 0;
    uint32_t earliest = UINT32_MAX;
    const ada_sim_lane *lane = NULL;
    EACH_LANE(lane, self, self->ready ? 0 : self->stepping) {
        if (who_of(lane) < earliest) {
            earliest = who_of(lane);
            behind = 0;
        }
        behind |= who_of(lane) == earliest ? rest_ & -rest_ : 0;
    }
    if (behind == self->stepping || ++self->passed == PATIENCE) {
        behind = self->stepping;
        self->passed = 0;
    }
    self->stepping &= ~behind;
    self->ready |= behind;
}

static void run_warp(block *self, warp *group) {
    self->spins += group->resting ? ROUND_LIMIT : 0;
    group->ready |= group->resting;
    group->resting = 0;
    for (unsigned round = 0; group->ready && round < ROUND_LIMIT && !self->failed; round++) {
        const bool together = run_round(self, group);
        if (group->meeting && !self->failed) {
            hold_meetings(self, group, together);
        }
        if (group->stepping) {
            take_step(group);
            self->spins++;
        }
    }
}

static void share_values(block *self, warp *from, const warp *end, const ada_sim_lane *leader) {
    const ada_sim_lane *lanes = self->core->lanes;
    for (const warp *each = from; each < end; each++) {
        uint64_t *values = self->core->values + (each->lanes - lanes);
        for (unsigned i = 0; i < ADA_SIM_WARP; i++) {
            values[i] = each->held >> i & 1U ? each->lanes[i].value : 0;
            each->lanes[i].came = (uint32_t)(leader - lanes);
        }
    }
}

static void look_for_returned(const block *self, const ada_sim_lane *waiting) {
    for (unsigned i = 0; i < self->threads; i++) {
        if (!(self->warps[i / ADA_SIM_WARP].held >> i % ADA_SIM_WARP & 1U)) {
            self->grid->short_barrier(waiting, &self->core->lanes[i]);
            return;
        }
    }
}

/* Opens the barrier that `group` waits at, if all have come. Then `group` is the first of them. */
static void open_barrier(block *self, warp *group) {
    const ada_sim_lane *leader = lowest(group, group->held);
    const ada_sim_reason reason = reason_of(leader);
    const size_t span = reason == ADA_SIM_FOR_GROUP ? who_of(leader) / ADA_SIM_WARP : WARPS;
    const size_t start = (size_t)(group - self->warps) / span * span;
    warp *const from = self->warps + start;
    warp *const end =
        self->warps + (start + span < self->warp_count ? start + span : self->warp_count);
    for (const warp *each = from; each < end; each++) {
        if (unhindered(each) || each->meeting || each->uneven ||
            (each->held && !wait_alike(leader, lowest(each, each->held)))) {
            return;
        }
    }
    if (reason == ADA_SIM_FOR_GRID && !self->grid->meet(self->grid)) {
        return;
    }
    if (self->grid->short_barrier && span == WARPS) {
        look_for_returned(self, leader);
    }
    if (reason == ADA_SIM_FOR_GROUP) {
        share_values(self, from, end, leader);
    }
    self->spins = 0;
    for (warp *each = from; each < end; each++) {
        each->ready = each->held;
        each->held = 0;
    }
}

/* Gives each thread its stack, and makes it ready to begin. */
static void start_lanes(block *self) {
    ada_sim_core *core = self->core;
    void *const entry = (void *)self->grid->run;
    for (unsigned number = 0; number < self->threads; number++) {
        core->lanes[number].context.stack = ada_sim_core_stack(core, number);
        core->lanes[number].context.resume = entry;
    }
    for (unsigned i = 0; i < self->warp_count; i++) {
        const unsigned left = self->threads - (i * ADA_SIM_WARP);
        self->warps[i].ready = left < ADA_SIM_WARP ? (1U << left) - 1 : UINT32_MAX;
    }
}

static void run_lanes(block *self) {
    warp *const end = self->warps + self->warp_count;
    for (bool alive = true; alive && !self->failed;) {
        for (warp *each = self->warps; each < end; each++) {
            run_warp(self, each);
        }
        bool goes_on = alive = false;
        for (warp *each = self->warps; each < end && !self->failed; each++) {
            if (each->held) {
                open_barrier(self, each);
            }
            goes_on = goes_on || unhindered(each);
            alive = alive || goes_on || each->meeting || each->held;
        }
        if (alive && !goes_on) {
            report_deadlock(self);
        } else if (alive && self->spins >= SPIN_LIMIT && self->grid->give_way) {
            self->spins = 0;
            self->grid->give_way(self->grid, self->rest);
        }
        self->failed = self->failed || self->grid->error;
    }
}

static void number_lanes(block *self) {
    ada_sim_core_guard(self->core, self->threads);
    const uint3 size = ada_sim_block.size;
    ada_sim_lane *lane = self->core->lanes;
    for (unsigned z = 0; z < size.z; z++) {
        for (unsigned y = 0; y < size.y; y++) {
            for (unsigned x = 0; x < size.x; x++) {
                lane++->index = (uint3){x, y, z};
            }
        }
    }
    self->warp_count = (self->threads + ADA_SIM_WARP - 1) / ADA_SIM_WARP;
    for (unsigned i = 0; i < self->warp_count; i++) {
        self->warps[i] = (warp){.lanes = self->core->lanes + ((size_t)i * ADA_SIM_WARP)};
    }
}

static void run_block(block *self) {
    ada_sim_shared_poison(self->grid->shared, self->core->shared);
    ada_sim_late_copies_forget(&self->core->copies);
    if (self->warp_count) {
        self->spins = 0;
        start_lanes(self);
        run_lanes(self);
        return;
    }
    ada_sim_lane *single = &self->core->single;
    single->context.stack = ada_sim_core_stack(self->core, 0);
    single->context.resume = (void *)self->grid->run;
    enter(self->core, single);
}

static void advance(uint3 *index, dim3 size) {
    if (++index->x < size.x) {
        return;
    }
    index->x = 0;
    if (++index->y == size.y) {
        index->y = 0;
        index->z++;
    }
}

static uint3 index_of(uint64_t number, dim3 size) {
    return (uint3){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                   (unsigned)(number / size.x / size.y)};
}

bool ada_sim_blocks_claim(ada_sim_grid *grid, uint64_t count, ada_sim_range *claimed) {
    const uint64_t all = ada_sim_count_of(grid->shape.grid);
    const uint64_t first = atomic_fetch_add(&grid->next, count);
    if (first >= all || grid->error) {
        return false;
    }
    *claimed = (ada_sim_range){first, count < all - first ? first + count : all};
    return true;
}

void ada_sim_blocks_run(ada_sim_grid *grid, ada_sim_range *rest) {
    const dim3 size = grid->shape.grid;
    const dim3 threads = grid->shape.block;
    block self = {.grid = grid,
                  .core = ada_sim_core_get(),
                  .rest = rest,
                  .threads = threads.x * threads.y * threads.z};
    if (!self.core) {
        fail(&self, musaErrorMemoryAllocation);
        return;
    }
    running = &self;
    ada_sim_block.grid_size = (uint3){size.x, size.y, size.z};
    ada_sim_block.size = (uint3){threads.x, threads.y, threads.z};
    ada_sim_block.arguments = grid->arguments;
    ada_sim_block.cooperative = grid->meet;
    ada_sim_block.dynamic_shared =
        self.core->shared + grid->shared->parts[grid->shared->count - 1].offset;
    ada_sim_core_guard(self.core, 1);
    if (grid->kernel->flags & ADA_SIM_KERNEL_WAITS) {
        number_lanes(&self);
    }
    for (uint64_t following = UINT64_MAX; rest->first < rest->end && !grid->error;) {
        if (rest->first != following) {
            ada_sim_block.index = index_of(rest->first, size);
        }
        following = ++rest->first;
        run_block(&self);
        advance(&ada_sim_block.index, size);
    }
    if (self.failed) {
        ada_sim_core_abandon(self.core);
    }
    running = NULL;
}
