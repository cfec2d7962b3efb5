#include "exec/observer.h"

#include "card/arena.h"

#include <assert.h>

enum { MAX_OBSERVERS = 7 };

const ada_sim_observer *ada_sim_observers[MAX_OBSERVERS + 1];
static bool accesses_matter;
static _Thread_local const ada_sim_turn *current;

void ada_sim_observer_add(const ada_sim_observer *observer) {
    static size_t count;
    assert(count < MAX_OBSERVERS);
    ada_sim_observers[count++] = observer;
    accesses_matter = accesses_matter || observer->access != NULL;
}

bool ada_sim_accesses_matter(void) {
    return accesses_matter;
}

musaError_t ada_sim_turn_run(const ada_sim_turn *turn) {
    const ada_sim_turn *outer = current;
    current = turn;
    ADA_SIM_NOTIFY(begin, turn)
    musaError_t error = turn->command->run(turn->command->work);
    ADA_SIM_NOTIFY(end, turn)
    current = outer;
    return error;
}

const ada_sim_turn *ada_sim_turn_current(void) {
    return current;
}

musaError_t ada_sim_command_access(const ada_sim_access *access) {
    musaError_t error = current ? musaSuccess : musaErrorIllegalState;
    ada_sim_access own = *access;
    own.start = ada_sim_arena_unview(own.start);
    for (const ada_sim_observer *const *each = ada_sim_observers; *each && !error; each++) {
        error = (*each)->access && access->run ? (*each)->access(current, &own) : musaSuccess;
    }
    return error;
}

const char *ada_sim_kind_label(ada_sim_command_kind kind) {
#define LABEL(name, label) label,
    static const char *const labels[] = {ADA_SIM_COMMAND_KINDS(LABEL)};
    return labels[kind];
}
