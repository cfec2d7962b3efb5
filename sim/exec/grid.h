/* The ways to run all blocks of a kernel. A failure is left in the grid. */
#ifndef ADA_SIM_GRID_H
#define ADA_SIM_GRID_H

#include "exec/block.h"

/* In order on the calling thread, and on up to `cores` in all once that has shown to be worth it.
 */
void ada_sim_grid_run(ada_sim_grid *self, unsigned cores);

/* All blocks are under way at once, and take turns in their order. */
void ada_sim_grid_run_cooperative(ada_sim_grid *self);

#endif
