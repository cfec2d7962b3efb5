#include "graph/templates.h"

#include <stdint.h>
#include <stdlib.h>

/* The link to a graph's entry, or else the NULL at the end of its bucket. */
static ada_template **link_to(ada_templates *self, const void *graph) {
    uint64_t hash = (uintptr_t)graph * UINT64_C(0x9E3779B97F4A7C15);
    ada_template **link = &self->buckets[hash >> (64 - ADA_TEMPLATE_BUCKET_BITS)];
    while (*link && (*link)->graph != graph) {
        link = &(*link)->next;
    }
    return link;
}

ada_template *ada_templates_use(ada_templates *self, void *graph) {
    ada_template **link = link_to(self, graph);
    if (!*link) {
        *link = calloc(1, sizeof **link);
    }
    if (*link) {
        (*link)->graph = graph;
        (*link)->users++;
    }
    return *link;
}

void *ada_templates_leave(ada_templates *self, ada_template *entry) {
    if (--entry->users > 0) {
        return NULL;
    }
    void *orphan = entry->disowned ? entry->graph : NULL;
    *link_to(self, entry->graph) = entry->next;
    free(entry);
    return orphan;
}

bool ada_templates_disown(ada_templates *self, void *graph) {
    ada_template *entry = *link_to(self, graph);
    if (entry) {
        entry->disowned = true;
    }
    return entry != NULL;
}
