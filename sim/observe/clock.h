/* Vector clocks. Each stream counts its commands on a line of its own, and a clock holds, for every
 * line, the last command that is known to come before it. Callers take turns. */
#ifndef ADA_SIM_CLOCK_H
#define ADA_SIM_CLOCK_H

#include "exec/observer.h"

/* One command's place. */
typedef struct {
    size_t line;
    uint64_t count;
} ada_sim_tick;

/* The host's point. All its threads share it, so what one has waited for counts for all. */
extern ada_sim_point ada_sim_host_point;

/* Gives the point's next command its place, after all that the host knows to be finished. */
ada_sim_tick ada_sim_clock_advance(ada_sim_point *point);

void ada_sim_clock_follow(ada_sim_point *later, const ada_sim_point *earlier);
bool ada_sim_clock_is_after(const ada_sim_point *point, ada_sim_tick tick);
void ada_sim_clock_forget(ada_sim_point *point);

/* realloc, for the checks. One that went on without its records would pass in silence, so this ends
 * the process when memory runs out. New bytes are zero. */
void *ada_sim_grow(void *memory, size_t old_size, size_t size);

#endif
