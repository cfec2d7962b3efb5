#include "runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live[ADA_SIM_HANDLE_KINDS];

static int compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *ada_sim_handle_new(ada_sim_handle_kind kind, size_t size) {
    void *handle = calloc(1, size);
    pthread_mutex_lock(&lock);
    if (handle && !tsearch(handle, &live[kind], compare)) {
        free(handle);
        handle = NULL;
    }
    pthread_mutex_unlock(&lock);
    return handle;
}

musaError_t ada_sim_handle_check(ada_sim_handle_kind kind, const void *handle) {
    pthread_mutex_lock(&lock);
    bool found = tfind(handle, &live[kind], compare);
    pthread_mutex_unlock(&lock);
    return found ? musaSuccess : musaErrorInvalidResourceHandle;
}

musaError_t ada_sim_handle_delete(ada_sim_handle_kind kind, void *handle) {
    pthread_mutex_lock(&lock);
    bool found = tdelete(handle, &live[kind], compare);
    pthread_mutex_unlock(&lock);
    if (found) {
        free(handle);
    }
    return found ? musaSuccess : musaErrorInvalidResourceHandle;
}
