/* For each allocation, the accesses that the host does not yet know to be finished. Pinned pages
 * that one of them has are closed to the host. Callers hold ada_sim_history_lock. */
#ifndef ADA_SIM_HISTORY_H
#define ADA_SIM_HISTORY_H

#include "observe/clock.h"

#include <pthread.h>

extern pthread_mutex_t ada_sim_history_lock;

typedef struct {
    ada_sim_access access; /* owns its bits */
    ada_sim_tick tick;
    ada_sim_command_kind kind;
    const char *name; /* is never freed */
    int device;
    unsigned stream, branch;
} ada_sim_use;

typedef struct ada_sim_history {
    ada_sim_allocation allocation;
    ada_sim_use *uses; /* the oldest first */
    size_t count, capacity;
    struct ada_sim_history *next_closed;
    bool closed;
} ada_sim_history;

/* Makes one if there is none. */
ada_sim_history *ada_sim_history_of(ada_sim_allocation allocation);

/* Adds a copy of the use, and drops those that it makes needless. */
void ada_sim_history_add(ada_sim_history *self, ada_sim_use use, const ada_sim_point *point);

/* Drops the uses that come before the point; for NULL, the whole history. */
void ada_sim_history_retire(ada_sim_allocation allocation, const ada_sim_point *point);

/* All pinned pages are open while any command works on one. Each call to open needs one to close.
 */
void ada_sim_history_open_pinned(void);
void ada_sim_history_close_pinned(void);

/* The host knows more now, so pages may open. */
void ada_sim_history_review(void);

/* Writes such as "kernel fill on stream 1 of device 0". */
void ada_sim_use_describe(const ada_sim_use *self, char *text, size_t size);

/* Writes such as "byte 8 of 64 bytes of device memory at 0x1000". */
void ada_sim_place_describe(ada_sim_allocation allocation, uintptr_t address, char *text,
                            size_t size);

#endif
