/* What the allocator has done, for memory snapshots. */
#include "history.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ada_core_entry *entries;
static size_t capacity, count, oldest;
static _Atomic size_t limit;

static int (*_Atomic find_context)(void);
static _Thread_local int held_context, holds;

void ada_core_history_record(size_t most, int (*context)(void)) {
    pthread_mutex_lock(&lock);
    if (most != limit) {
        free(entries);
        entries = NULL;
        capacity = count = oldest = 0;
    }
    limit = most;
    find_context = context;
    pthread_mutex_unlock(&lock);
}

int ada_core_history_context(void) {
    int (*find)(void) = find_context;
    if (holds) {
        return held_context;
    }
    return find ? find() : 0;
}

void ada_core_history_hold(bool hold) {
    held_context = hold ? ada_core_history_context() : held_context;
    holds += hold ? 1 : -1;
}

void ada_core_history_add(ada_core_entry entry) {
    struct timespec now;
    if (!limit) {
        return;
    }
    clock_gettime(CLOCK_REALTIME, &now);
    entry.microseconds = now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
    pthread_mutex_lock(&lock);
    if (count == capacity && capacity < limit && !oldest) {
        const size_t wanted = 2 * capacity + 64 < limit ? 2 * capacity + 64 : limit;
        ada_core_entry *grown = realloc(entries, wanted * sizeof entry);
        entries = grown ? grown : entries;
        capacity = grown ? wanted : capacity;
    }
    if (count < capacity) {
        entries[count++] = entry;
    } else if (count) {
        entries[oldest] = entry;
        oldest = (oldest + 1) % count;
    }
    pthread_mutex_unlock(&lock);
}

size_t ada_core_history_copy(ada_core_entry *out, size_t room) {
    pthread_mutex_lock(&lock);
    const size_t total = count;
    for (size_t i = 0; i < total && i < room; i++) {
        out[i] = entries[(oldest + i) % total];
    }
    pthread_mutex_unlock(&lock);
    return total;
}
