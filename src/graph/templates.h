/* The graphs that executables may have to be made from again. The caller does the locking. */
#ifndef ADA_GRAPH_TEMPLATES_H
#define ADA_GRAPH_TEMPLATES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ada_template {
    struct ada_template *next;
    void *graph;
    size_t users;
    bool disowned; /* its owner has destroyed it, so its last user must */
} ada_template;

#define ADA_TEMPLATE_BUCKET_BITS 16U

/* A hash table. Start with it zeroed. */
typedef struct {
    ada_template *buckets[1U << ADA_TEMPLATE_BUCKET_BITS];
} ada_templates;

/* Adds a user to a graph's entry. Returns NULL when memory runs out. */
ada_template *ada_templates_use(ada_templates *self, void *graph);

/* Takes a user away. Returns the graph if the caller must destroy it now, and else NULL. */
void *ada_templates_leave(ada_templates *self, ada_template *entry);

/* Notes that the owner is done with a graph. Returns false if nobody else needs it. */
bool ada_templates_disown(ada_templates *self, void *graph);

#endif
