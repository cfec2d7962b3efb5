/* Stacks for the threads of a block to wait on. Only one thread of the process may use them at a
 * time. */
#ifndef ADA_SIM_FIBER_H
#define ADA_SIM_FIBER_H

#include <stdbool.h>

typedef struct ada_sim_fiber ada_sim_fiber;

/* Returns NULL if memory runs out. A fiber lasts as long as the process. */
ada_sim_fiber *ada_sim_fiber_new(void);

/* Each runs the fiber until it pauses or its job ends, and returns whether it paused. Starting
 * abandons whatever the fiber had paused in. */
bool ada_sim_fiber_start(ada_sim_fiber *self, void (*job)(const void *), const void *argument);
bool ada_sim_fiber_resume(ada_sim_fiber *self);

/* Called on a fiber: whether the address is on its stack. */
bool ada_sim_fiber_holds(const void *address);

/* Called on a fiber: goes back to whoever started or resumed it. */
void ada_sim_fiber_pause(void);

#endif
