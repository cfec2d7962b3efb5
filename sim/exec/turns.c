/* The threads of one core pass a baton round, so only one runs at a time, in a fixed order. */
#include "exec/turns.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

/* More blocks than this at once are more than a kernel can count on. */
enum { PLAYER_LIMIT = 256 };

typedef struct player {
    struct player *following;
    ada_sim_grid *grid;
    ada_sim_range *rest;
    pthread_t thread;
    sem_t baton;
    bool in_company, ended;
} player;

static _Thread_local player *own;

static void take_baton(player *self) {
    while (sem_wait(&self->baton) != 0) {
    }
}

/* The first player never ends. */
static player *next_of(const player *self) {
    player *next = self->following;
    while (next->ended) {
        next = next->following;
    }
    return next;
}

static void wait_for_a_round(void) {
    sem_post(&next_of(own)->baton);
    take_baton(own);
}

static bool has_work(ada_sim_grid *grid, ada_sim_range *rest) {
    return !grid->error && (rest->first < rest->end || ada_sim_blocks_claim(grid, 1, rest));
}

static void *play(void *argument) {
    own = argument;
    ada_sim_block.in_company = own->in_company;
    take_baton(own);
    while (has_work(own->grid, own->rest)) {
        ada_sim_blocks_run(own->grid, own->rest);
    }
    own->ended = true;
    sem_post(&next_of(own)->baton);
    return NULL;
}

static player *new_player(ada_sim_grid *grid, ada_sim_range *rest) {
    player *self = malloc(sizeof *self);
    if (!self) {
        grid->error = musaErrorMemoryAllocation;
        return NULL;
    }
    *self = (player){self, grid, rest, .in_company = ada_sim_block.in_company};
    sem_init(&self->baton, 0, 0);
    return self;
}

static unsigned count_players(void) {
    unsigned count = 1;
    for (const player *each = own->following; each != own; each = each->following) {
        count++;
    }
    return count;
}

static void add_player(ada_sim_grid *grid, ada_sim_range *rest) {
    player *fresh = new_player(grid, rest);
    if (fresh && pthread_create(&fresh->thread, NULL, play, fresh) == 0) {
        fresh->following = own->following;
        own->following = fresh;
        return;
    }
    grid->error = musaErrorMemoryAllocation;
    free(fresh);
}

void ada_sim_turns_give_way(ada_sim_grid *grid, ada_sim_range *rest) {
    if (has_work(grid, rest)) {
        own = own ? own : new_player(grid, rest);
        if (own && count_players() < PLAYER_LIMIT) {
            add_player(grid, rest);
        }
    }
    if (own) {
        wait_for_a_round();
    }
}

void ada_sim_turns_run(ada_sim_grid *grid, ada_sim_range range) {
    ada_sim_blocks_run(grid, &range);
    if (!own) {
        return;
    }
    while (next_of(own) != own) {
        wait_for_a_round();
    }
    for (player *each = own->following, *after; each != own; each = after) {
        after = each->following;
        pthread_join(each->thread, NULL);
        free(each);
    }
    free(own);
    own = NULL;
}
