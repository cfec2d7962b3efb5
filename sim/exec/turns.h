/* Blocks that wait for later ones, as Marlin's do. On a card those run at the same time. Here a
 * block that spins gives way to a new thread of the process, which runs the next blocks. */
#ifndef ADA_SIM_TURNS_H
#define ADA_SIM_TURNS_H

#include "exec/block.h"

/* As ada_sim_blocks_run, and returns once the blocks that it gave way to have ended too. */
void ada_sim_turns_run(ada_sim_grid *grid, ada_sim_range range);

/* For the grid's `give_way`. */
void ada_sim_turns_give_way(ada_sim_grid *grid, ada_sim_range *rest);

#endif
