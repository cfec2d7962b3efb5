#ifndef ADA_SIM_BLOCK_H
#define ADA_SIM_BLOCK_H

#include <sim/launch.h>

/* Runs every block of a grid, whose sizes are in ada_sim_this_block. A trap or a deadlock ends it,
 * and is described on stderr. */
musaError_t ada_sim_blocks_run(const ada_sim_kernel *kernel, size_t shared_bytes);

#endif
