/* What watches the card. The executor calls every table, and knows none of them. */
#ifndef ADA_SIM_OBSERVER_H
#define ADA_SIM_OBSERVER_H

#include "card/memory.h"

#include <sim/command.h>

/* A place in the order of all work: where a stream has got to, or where an event was recorded. It
 * starts zeroed, and the observer that follows order keeps what it needs in it. */
typedef struct {
    void *clock;
} ada_sim_point;

/* One run of a command. */
typedef struct {
    const ada_sim_command *command;
    ada_sim_point *point;
    int device;
    unsigned stream; /* its number in messages; 0 is a device's default stream */
    unsigned branch; /* of a graph; 0 is the stream itself */
} ada_sim_turn;

/* Any callback may be NULL. They are called from many threads at once. */
typedef struct {
    void (*begin)(const ada_sim_turn *turn);
    musaError_t (*access)(const ada_sim_turn *turn, const ada_sim_access *access);
    void (*end)(const ada_sim_turn *turn);
    /* What comes after `later` comes after `earlier` too. */
    void (*follow)(ada_sim_point *later, const ada_sim_point *earlier);
    /* The host has learnt that the point was reached. */
    void (*reach)(const ada_sim_point *point);
    /* Makes the point as it was when zeroed. */
    void (*forget)(ada_sim_point *point);
    /* What was done to the allocation up to the point, or at all for NULL, is over. */
    void (*retire)(ada_sim_allocation allocation, const ada_sim_point *point);
} ada_sim_observer;

/* All are added before the first command. */
void ada_sim_observer_add(const ada_sim_observer *observer);

/* Ends in NULL. */
extern const ada_sim_observer *ada_sim_observers[];

#define ADA_SIM_NOTIFY(callback, ...)                                                 \
    for (const ada_sim_observer *const *each_ = ada_sim_observers; *each_; each_++) { \
        if ((*each_)->callback) {                                                     \
            (*each_)->callback(__VA_ARGS__);                                          \
        }                                                                             \
    }

/* Runs a command where the observers see it. */
musaError_t ada_sim_turn_run(const ada_sim_turn *turn);

/* The calling thread's running command, or NULL. */
const ada_sim_turn *ada_sim_turn_current(void);

/* Such as "kernel". */
const char *ada_sim_kind_label(ada_sim_command_kind kind);

#endif
