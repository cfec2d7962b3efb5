#ifndef ADA_SIM_BLOCK_H
#define ADA_SIM_BLOCK_H

#include <sim/launch.h>

/* Runs every block of a grid. A trap or a deadlock ends it, and is described on stderr. */
musaError_t ada_sim_blocks_run(const ada_sim_kernel *kernel, const ada_sim_shape *shape);

/* Called by a thread of the running kernel: ends the kernel with that error, and says nothing. */
__attribute__((noreturn)) void ada_sim_blocks_fail(musaError_t error);

#endif
