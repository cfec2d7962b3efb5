/* What every process of this user is doing to the simulated cards, in shared memory, for the
 * management library. Processes share a machine if their cards have the same model and size.
 *
 * Cards are numbered as in the whole machine. If the ledger cannot be opened, or is full, a process
 * runs without being seen. */
#ifndef ADA_SIM_LEDGER_H
#define ADA_SIM_LEDGER_H

#include "card/machine.h"

#include <stdint.h>

void ada_sim_ledger_set_memory(int card, size_t bytes);

/* Around each command. */
void ada_sim_ledger_begin(int card);
void ada_sim_ledger_end(int card);

typedef struct {
    uint64_t memory;
    unsigned busy_percent; /* of the last second */
} ada_sim_usage;

/* Sums over the processes that are alive. Returns false if the ledger cannot be read. */
bool ada_sim_ledger_read(const ada_sim_machine *machine, int card, ada_sim_usage *usage);

#endif
