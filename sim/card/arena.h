/* Where device memory lies under the strict checks. The same pages are mapped twice: programs get
 * addresses that the host cannot touch, and the simulator works through a view of them. */
#ifndef ADA_SIM_ARENA_H
#define ADA_SIM_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ADA_SIM_ARENA_BYTES ((size_t)1 << 38U)

/* The programs' address of its start, or 0 if it cannot be mapped. The first call maps it; callers
 * take turns. */
uintptr_t ada_sim_arena_start(void);

bool ada_sim_arena_holds(const void *pointer);

/* The simulator's address for a pointer into the arena. Any other comes back as it is. */
void *ada_sim_arena_view(const void *pointer);

/* The reverse. */
const void *ada_sim_arena_unview(const void *pointer);

/* Gives the pages back to the system. */
void ada_sim_arena_discard(uintptr_t start, size_t size);

/* Compiled kernels follow the programs' addresses, so those work while one runs. */
void ada_sim_arena_expose(bool exposed);

size_t ada_sim_page_size(void);

static inline uintptr_t ada_sim_page_floor(uintptr_t address) {
    return address - address % ada_sim_page_size();
}

static inline uintptr_t ada_sim_page_ceiling(uintptr_t address) {
    return ada_sim_page_floor(address + ada_sim_page_size() - 1);
}

#endif
