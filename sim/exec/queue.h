/* A stream, apart from capture: a queue that runs each command as it comes. */
#ifndef ADA_SIM_QUEUE_H
#define ADA_SIM_QUEUE_H

#include "card/handle.h"
#include "exec/observer.h"

#include <pthread.h>

/* A capture can have this many streams, and so a graph this many branches. */
enum { ADA_SIM_MAX_BRANCHES = 64 };

typedef struct ada_sim_queue {
    ada_sim_object object;
    struct ada_sim_queue *next, **link; /* among all that exist */
    int device, priority;
    unsigned number;
    bool blocking;                              /* it takes turns with the default stream */
    pthread_mutex_t turn;                       /* held while a command works on memory */
    ada_sim_command *_Atomic put_off;           /* see ADA_SIM_PUT_OFF */
    struct ada_sim_capture *_Atomic capture;    /* exec/capture.c's */
    ada_sim_point points[ADA_SIM_MAX_BRANCHES]; /* its own, then those of its graphs' branches */
} ada_sim_queue;

/* On the current device. Returns NULL when memory runs out. */
ada_sim_queue *ada_sim_queue_new(bool blocking, int priority);

/* Gives the caller a share of the stream's queue, or NULL for a bad handle. */
ada_sim_queue *ada_sim_queue_find(musaStream_t stream);

static inline bool ada_sim_queue_is_default(const ada_sim_queue *self) {
    return self->number == 0;
}

/* Orders what comes next on the queue after all that it must follow, and runs what was put off. */
musaError_t ada_sim_queue_catch_up(ada_sim_queue *self);

/* Runs a command on a branch of a queue that has caught up. It does not release the command. */
musaError_t ada_sim_queue_run(ada_sim_queue *self, const ada_sim_command *command, unsigned branch);

/* Catches up, then runs the command or puts it off. Takes over its work. */
musaError_t ada_sim_queue_push(ada_sim_queue *self, const ada_sim_command *command);

/* The host waits for one queue, or for all of a device's. */
musaError_t ada_sim_queue_finish(ada_sim_queue *self);
musaError_t ada_sim_queue_finish_all(int device);

static inline void ada_sim_command_release(const ada_sim_command *command) {
    if (command->release) {
        command->release(command->work);
    }
}

#endif
