#include "observe/observers.h"

#include "card/ledger.h"

#include <stdatomic.h>

static _Atomic uint64_t counts[ADA_SIM_COMMAND_KIND_COUNT];

static void begin(const ada_sim_turn *turn) {
    atomic_fetch_add_explicit(&counts[turn->command->kind], 1, memory_order_relaxed);
    ada_sim_ledger_begin(ada_sim_machine_get()->physical[turn->device]);
}

static void end(const ada_sim_turn *turn) {
    ada_sim_ledger_end(ada_sim_machine_get()->physical[turn->device]);
}

const ada_sim_observer ada_sim_counters = {.begin = begin, .end = end};

uint64_t ada_sim_command_count(ada_sim_command_kind kind) {
    return (unsigned)kind < ADA_SIM_COMMAND_KIND_COUNT ? counts[kind] : 0;
}

uint64_t ada_sim_launch_count(void) {
    return counts[ADA_SIM_KERNEL];
}
