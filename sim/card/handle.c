#include "card/handle.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    uintptr_t handle;
    ada_sim_kind kind;
    void *object;
} entry;

/* Handles look like aligned addresses, as torch takes an odd number for a stream of its own. */
enum { FIRST_HANDLE = 0x10000, HANDLE_STEP = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *entries;
static uintptr_t next_handle = FIRST_HANDLE;

void *ada_sim_object_new(size_t size, void (*dispose)(void *self)) {
    ada_sim_object *self = calloc(1, size);
    if (self) {
        self->shares = 1;
        self->dispose = dispose;
    }
    return self;
}

void *ada_sim_object_share(void *self) {
    ((ada_sim_object *)self)->shares++;
    return self;
}

void ada_sim_object_drop(void *self) {
    ada_sim_object *object = self;
    if (object && --object->shares == 0) {
        object->dispose(object);
        free(object);
    }
}

static int compare(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

void *ada_sim_handle_open(ada_sim_kind kind, void *object) {
    entry *fresh = object ? malloc(sizeof *fresh) : NULL;
    uintptr_t handle = 0;
    if (fresh) {
        pthread_mutex_lock(&lock);
        *fresh = (entry){next_handle += HANDLE_STEP, kind, object};
        handle = tsearch(fresh, &entries, compare) ? next_handle : 0;
        pthread_mutex_unlock(&lock);
    }
    if (!handle) {
        free(fresh);
        ada_sim_object_drop(object);
    }
    return (void *)handle; // NOLINT(clang-analyzer-unix.Malloc): the tree holds the entry
}

static entry *find_locked(ada_sim_kind kind, const void *handle) {
    entry **node = tfind(&(entry){.handle = (uintptr_t)handle}, &entries, compare);
    return node && (*node)->kind == kind ? *node : NULL;
}

void *ada_sim_handle_find(ada_sim_kind kind, const void *handle) {
    pthread_mutex_lock(&lock);
    const entry *found = find_locked(kind, handle);
    void *object = found ? ada_sim_object_share(found->object) : NULL;
    pthread_mutex_unlock(&lock);
    return object;
}

void *ada_sim_handle_close(ada_sim_kind kind, const void *handle) {
    void *object = NULL;
    pthread_mutex_lock(&lock);
    entry *found = find_locked(kind, handle);
    if (found) {
        object = found->object;
        tdelete(found, &entries, compare);
        free(found);
    }
    pthread_mutex_unlock(&lock);
    return object;
}
