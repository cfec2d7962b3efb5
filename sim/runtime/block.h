#ifndef ADA_SIM_BLOCK_H
#define ADA_SIM_BLOCK_H

#include <sim/launch.h>

/* Runs every thread of the block that ada_sim_this_block names. A trap or a deadlock is described
 * on stderr. */
musaError_t ada_sim_block_run(const ada_sim_kernel *kernel);

#endif
