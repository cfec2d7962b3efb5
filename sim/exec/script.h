/* The commands of a graph, and what each waits for. A graph and its executables share one. */
#ifndef ADA_SIM_SCRIPT_H
#define ADA_SIM_SCRIPT_H

#include "exec/queue.h"

/* Nodes, by their numbers. A zeroed one is empty. */
typedef struct {
    size_t *numbers;
    size_t count;
} ada_sim_node_set;

/* Returns false when memory runs out. */
bool ada_sim_node_set_merge(ada_sim_node_set *self, const ada_sim_node_set *more);
void ada_sim_node_set_clear(ada_sim_node_set *self);

struct MUgraphNode_st {
    ada_sim_command command;
    ada_sim_node_set after; /* all earlier in the script */
    unsigned branch;
    bool awaited; /* by a node on another branch */
};

typedef struct {
    ada_sim_object object;
    struct MUgraphNode_st *nodes;
    size_t count, capacity;
    unsigned branches;
} ada_sim_script;

ada_sim_script *ada_sim_script_new(void);

/* Adds a node that follows `tail`, and leaves that node alone in `tail`. If memory runs out it
 * returns false, and the command is still the caller's. */
bool ada_sim_script_add(ada_sim_script *self, const ada_sim_command *command, unsigned branch,
                        ada_sim_node_set *tail);

/* Finds a node that `tail` does not follow, or NULL. Returns false when memory runs out. */
bool ada_sim_script_find_loose(const ada_sim_script *self, const ada_sim_node_set *tail,
                               const struct MUgraphNode_st **loose);

/* Runs the nodes in order, until one fails. */
musaError_t ada_sim_script_run(const ada_sim_script *self, ada_sim_queue *queue);

#endif
