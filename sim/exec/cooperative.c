/* A cooperative launch. Each block needs shared memory and stacks of its own for as long as any
 * runs, so each gets a thread of the process. They pass a baton round: when it comes back to a
 * block that waits for the grid, all others have had their turn. */
#include "exec/grid.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

typedef struct member {
    struct gathering *all;
    pthread_t thread;
    sem_t baton;
    uint64_t meetings;
    bool ended;
} member;

typedef struct gathering {
    ada_sim_grid grid; /* first, so that `meet` finds the rest */
    member *members;
    uint64_t count;
    uint64_t fewest_meetings; /* of the blocks that have ended */
} gathering;

static _Thread_local member *own;

static void take_baton(member *self) {
    while (sem_wait(&self->baton) != 0) {
    }
}

static void pass_baton(const member *self) {
    const gathering *all = self->all;
    for (uint64_t step = 1; step <= all->count; step++) {
        member *next = &all->members[((uint64_t)(self - all->members) + step) % all->count];
        if (!next->ended) {
            sem_post(&next->baton);
            return;
        }
    }
}

static bool meet(ada_sim_grid *grid) {
    own->meetings++;
    pass_baton(own);
    take_baton(own);
    return !grid->error && own->all->fewest_meetings >= own->meetings;
}

static void *run_member(void *argument) {
    own = argument;
    gathering *all = own->all;
    const uint64_t number = (uint64_t)(own - all->members);
    take_baton(own);
    ada_sim_blocks_run(&all->grid, &(ada_sim_range){number, number + 1});
    own->ended = true;
    all->fewest_meetings =
        own->meetings < all->fewest_meetings ? own->meetings : all->fewest_meetings;
    pass_baton(own);
    return NULL;
}

void ada_sim_grid_run_cooperative(ada_sim_grid *self) {
    /* The launch was refused unless they all fit on the card. */
    const uint64_t wanted = (uint32_t)ada_sim_count_of(self->shape.grid);
    gathering all = {*self, calloc(wanted, sizeof(member)), 0, UINT64_MAX};
    all.grid.meet = meet;
    member *const members = all.members;
    uint64_t started = 0;
    for (; members && started < wanted; started++) {
        member *fresh = &members[started];
        fresh->all = &all;
        sem_init(&fresh->baton, 0, 0);
        if (pthread_create(&fresh->thread, NULL, run_member, fresh) != 0) {
            break;
        }
    }
    all.count = started;
    all.grid.error = started < wanted ? musaErrorMemoryAllocation : musaSuccess;
    if (started) {
        sem_post(&members->baton);
    }
    for (uint64_t i = 0; i < started; i++) {
        pthread_join(members[i].thread, NULL);
    }
    free(members);
    self->error = all.grid.error;
}
