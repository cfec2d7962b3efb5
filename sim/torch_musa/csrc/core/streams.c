#include "core.h"

#include <pthread.h>

enum { POOL_SIZE = 32 };

static _Thread_local musaStream_t current[ADA_CORE_MAX_DEVICES];

musaStream_t ada_core_current_stream(int device) {
    return current[device];
}

void ada_core_set_stream(int device, musaStream_t stream) {
    current[device] = stream;
}

musaError_t ada_core_pool_stream(int priority, musaStream_t *stream) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct pool {
        musaStream_t streams[POOL_SIZE];
        unsigned next;
    } pools[ADA_CORE_MAX_DEVICES][2];

    int device = 0;
    musaError_t error = musaGetDevice(&device);
    if (error != musaSuccess) {
        return error;
    }
    pthread_mutex_lock(&lock);
    struct pool *pool = &pools[device][priority < 0];
    musaStream_t *slot = &pool->streams[pool->next++ % POOL_SIZE];
    if (!*slot) {
        error = musaStreamCreateWithPriority(slot, musaStreamNonBlocking, priority);
    }
    *stream = *slot;
    pthread_mutex_unlock(&lock);
    return error;
}
