/* What capture, graphs and the rest of libmusart know of each other. */
#ifndef ADA_SIM_GRAPH_H
#define ADA_SIM_GRAPH_H

#include "runtime.h"

#include <stdatomic.h>

struct MUgraphNode_st {
    musaError_t (*run)(void *work);
    void *work;
    void (*release)(void *work);
};

/* Work in the order of its capture, which is a valid order for all its streams. A graph and its
 * executables share one. */
typedef struct {
    atomic_int owners;
    struct MUgraphNode_st *nodes;
    size_t count, capacity;
} ada_sim_script;

void ada_sim_script_drop(ada_sim_script *self);

/* Takes over the caller's share of the script, even if it fails. */
musaError_t ada_sim_graph_new(ada_sim_script *script, musaGraph_t *graph);

/* The id of the capture that a stream is in, or 0. An event that is recorded there carries it. */
unsigned long long ada_sim_capture_id(musaStream_t stream);

/* Draws a stream that waits for such an event into the capture, if that is still going on. */
musaError_t ada_sim_capture_join(musaStream_t stream, unsigned long long id);

/* For a question or a wait of the host's: fails, and spoils that capture, if it is going on. */
musaError_t ada_sim_capture_refuse(unsigned long long id);

/* Fails, and spoils the captures on the current device, if there are any. */
musaError_t ada_sim_device_wait(void);

#endif
