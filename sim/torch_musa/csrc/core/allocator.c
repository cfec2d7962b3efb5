/* Sizes are rounded to classes, and a freed block waits for the next request of its class. */
#include "core.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    GRANULE = 512,          /* what torch's CUDA allocator counts in */
    SMALL_SIZE = 1U << 20U, /* and where it divides its two pools */
    LARGEST_STEP = 2U << 20U,
    BUCKETS = 509,
};

typedef struct block {
    struct block *next;
    void *pointer;
    size_t reserved, requested;
    int device;
    struct private_pool *pool; /* NULL for the device's common blocks */
    ada_core_source source;
} block;

typedef struct private_pool {
    struct private_pool *next;
    struct private_pool *next_open;
    ada_core_pool_id id;
    size_t users, blocks;
    block *kept;
    bool (*wants)(musaStream_t stream, void *context);
    void *context;
} private_pool;

typedef struct {
    block *kept[BUCKETS];
    private_pool *pools;
    private_pool *open; /* those that take allocations now */
    ada_core_stats stats;
    size_t limit;
    bool limited;
} device_cache;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static device_cache caches[ADA_CORE_MAX_DEVICES];
static _Thread_local ada_core_source thread_source;

static size_t round_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

/* At most an eighth more than `size`, so that tensors which grow a little still reuse blocks. */
static size_t size_class(size_t size) {
    size_t step = GRANULE;
    while (step < LARGEST_STEP && step * 16 <= size) {
        step *= 2;
    }
    return round_up(size, step);
}

static block **bucket(device_cache *cache, private_pool *pool, size_t reserved) {
    return pool ? &pool->kept : &cache->kept[reserved / GRANULE % BUCKETS];
}

static void count(const block *subject, int measure, int sign, size_t amount) {
    const int pools[] = {ADA_CORE_ALL,
                         subject->reserved <= SMALL_SIZE ? ADA_CORE_SMALL : ADA_CORE_LARGE};
    for (int i = 0; i < 2; i++) {
        ada_core_stat *stat = &caches[subject->device].stats.of[measure][pools[i]];
        stat->current += sign * (int64_t)amount;
        *(sign > 0 ? &stat->allocated : &stat->freed) += (int64_t)amount;
        stat->peak = stat->current > stat->peak ? stat->current : stat->peak;
    }
}

static void count_use(const block *subject, int sign) {
    count(subject, ADA_CORE_BLOCKS, sign, 1);
    count(subject, ADA_CORE_ALLOCATED_BYTES, sign, round_up(subject->requested, GRANULE));
    count(subject, ADA_CORE_REQUESTED_BYTES, sign, subject->requested);
}

static void count_reservation(const block *subject, int sign) {
    count(subject, ADA_CORE_SEGMENTS, sign, 1);
    count(subject, ADA_CORE_RESERVED_BYTES, sign, subject->reserved);
}

static void release_list(block **head) {
    for (block *kept = *head; kept; kept = *head) {
        *head = kept->next;
        count_reservation(kept, -1);
        if (kept->source.release) {
            kept->source.release(kept->pointer, kept->reserved, kept->device, NULL);
        } else {
            musaFree(kept->pointer);
        }
        if (kept->pool) {
            kept->pool->blocks--;
        }
        free(kept);
    }
}

static void release_kept(device_cache *cache) {
    /* What was freed during a capture may be in the graph. */
    if (cache->open) {
        return;
    }
    for (int i = 0; i < BUCKETS; i++) {
        release_list(&cache->kept[i]);
    }
    for (private_pool **link = &cache->pools; *link;) {
        private_pool *pool = *link;
        if (!pool->users) {
            release_list(&pool->kept);
        }
        if (pool->users || pool->blocks) {
            link = &pool->next;
        } else {
            *link = pool->next;
            free(pool);
        }
    }
}

static block *take_kept(device_cache *cache, private_pool *pool, size_t reserved) {
    block **link = bucket(cache, pool, reserved);
    while (*link && (*link)->reserved != reserved) {
        link = &(*link)->next;
    }
    block *found = *link;
    if (found) {
        *link = found->next;
    }
    return found;
}

static block *reserve(int device, private_pool *pool, size_t reserved) {
    const device_cache *cache = &caches[device];
    size_t held = (size_t)cache->stats.of[ADA_CORE_RESERVED_BYTES][ADA_CORE_ALL].current;
    block *fresh = cache->limited && held + reserved > cache->limit ? NULL : malloc(sizeof *fresh);
    if (!fresh) {
        return NULL;
    }
    *fresh = (block){.reserved = reserved, .device = device, .pool = pool};
    if (pool && thread_source.allocate) {
        fresh->source = thread_source;
        fresh->pointer = thread_source.allocate(reserved, device, ada_core_current_stream(device));
    } else if (musaMalloc(&fresh->pointer, reserved) != musaSuccess) {
        musaGetLastError();
    }
    if (!fresh->pointer) {
        free(fresh);
        return NULL;
    }
    if (pool) {
        pool->blocks++;
    }
    count_reservation(fresh, +1);
    return fresh;
}

static block *obtain(int device, size_t reserved) {
    device_cache *cache = &caches[device];
    private_pool *pool = cache->open;
    while (pool && pool->wants && !pool->wants(ada_core_current_stream(device), pool->context)) {
        pool = pool->next_open;
    }
    block *found = take_kept(cache, pool, reserved);
    if (found) {
        return found;
    }
    /* Blocks are never split, and they are host memory: keep the waste in proportion. */
    if (cache->stats.of[ADA_CORE_RESERVED_BYTES][ADA_CORE_ALL].current >
        2 * cache->stats.of[ADA_CORE_ALLOCATED_BYTES][ADA_CORE_ALL].peak + 32 * LARGEST_STEP) {
        release_kept(cache);
    }
    found = reserve(device, pool, reserved);
    if (!found) {
        cache->stats.retries++;
        release_kept(cache);
        found = reserve(device, pool, reserved);
    }
    cache->stats.failures += !found;
    return found;
}

musaError_t ada_core_allocate(size_t size, void **pointer, void **handle) {
    *pointer = *handle = NULL;
    int device = 0;
    musaError_t error = musaGetDevice(&device);
    if (error != musaSuccess || size == 0) {
        return error;
    }
    pthread_mutex_lock(&lock);
    block *found = size < SIZE_MAX / 2 ? obtain(device, size_class(size)) : NULL;
    if (found) {
        found->requested = size;
        count_use(found, +1);
        *pointer = found->pointer;
        *handle = found;
    }
    pthread_mutex_unlock(&lock);
    return found ? musaSuccess : musaErrorMemoryAllocation;
}

void ada_core_free(void *handle) {
    block *freed = handle;
    int device = 0;
    /* A forked child has no device, and may have been copied with the lock held. */
    if (!freed || musaGetDevice(&device) != musaSuccess) {
        return;
    }
    pthread_mutex_lock(&lock);
    count_use(freed, -1);
    block **head = bucket(&caches[freed->device], freed->pool, freed->reserved);
    freed->next = *head;
    *head = freed;
    pthread_mutex_unlock(&lock);
}

void ada_core_empty_cache(void) {
    pthread_mutex_lock(&lock);
    for (int device = 0; device < ADA_CORE_MAX_DEVICES; device++) {
        release_kept(&caches[device]);
    }
    pthread_mutex_unlock(&lock);
}

static bool has_id(const private_pool *pool, ada_core_pool_id id) {
    return pool->id.first == id.first && pool->id.second == id.second;
}

static private_pool *find_pool(int device, ada_core_pool_id id) {
    private_pool *pool = caches[device].pools;
    while (pool && !has_id(pool, id)) {
        pool = pool->next;
    }
    return pool;
}

/* The link to an open pool, or else the NULL at the end of the list. */
static private_pool **open_link(int device, ada_core_pool_id id) {
    private_pool **link = &caches[device].open;
    while (*link && !has_id(*link, id)) {
        link = &(*link)->next_open;
    }
    return link;
}

musaError_t ada_core_pool_begin(int device, ada_core_pool_id id,
                                bool (*wants)(musaStream_t stream, void *context), void *context) {
    pthread_mutex_lock(&lock);
    private_pool **link = open_link(device, id);
    private_pool *pool = find_pool(device, id);
    if (!pool) {
        pool = malloc(sizeof *pool);
        if (pool) {
            *pool = (private_pool){.next = caches[device].pools, .id = id};
            caches[device].pools = pool;
        }
    }
    musaError_t error = *link ? musaErrorIllegalState : musaErrorMemoryAllocation;
    if (pool && !*link) {
        pool->users++;
        pool->wants = wants;
        pool->context = context;
        pool->next_open = NULL;
        *link = pool;
        error = musaSuccess;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

static bool is_this_thread(musaStream_t stream, void *marker) {
    (void)stream;
    return marker == &thread_source;
}

musaError_t ada_core_pool_begin_thread(int device, ada_core_pool_id id) {
    return ada_core_pool_begin(device, id, is_this_thread, &thread_source);
}

musaError_t ada_core_pool_end(int device, ada_core_pool_id id) {
    pthread_mutex_lock(&lock);
    private_pool **link = open_link(device, id);
    const private_pool *pool = *link;
    if (pool) {
        *link = pool->next_open;
    }
    pthread_mutex_unlock(&lock);
    return pool ? musaSuccess : musaErrorIllegalState;
}

musaError_t ada_core_pool_release(int device, ada_core_pool_id id) {
    pthread_mutex_lock(&lock);
    private_pool *pool = find_pool(device, id);
    bool used = pool && pool->users > 0;
    if (used) {
        pool->users--;
    }
    pthread_mutex_unlock(&lock);
    return used ? musaSuccess : musaErrorIllegalState;
}

void ada_core_set_source(ada_core_source source) {
    thread_source = source;
}

void ada_core_set_limit(int device, size_t bytes) {
    pthread_mutex_lock(&lock);
    caches[device].limit = bytes;
    caches[device].limited = true;
    pthread_mutex_unlock(&lock);
}

ada_core_stats ada_core_get_stats(int device) {
    pthread_mutex_lock(&lock);
    ada_core_stats stats = caches[device].stats;
    pthread_mutex_unlock(&lock);
    return stats;
}

static void reset(int device, bool peaks) {
    pthread_mutex_lock(&lock);
    ada_core_stats *stats = &caches[device].stats;
    for (int measure = 0; measure < ADA_CORE_MEASURES; measure++) {
        for (int pool = 0; pool < ADA_CORE_POOLS; pool++) {
            ada_core_stat *stat = &stats->of[measure][pool];
            if (peaks) {
                stat->peak = stat->current;
            } else {
                stat->allocated = stat->freed = 0;
            }
        }
    }
    if (!peaks) {
        stats->retries = stats->failures = 0;
    }
    pthread_mutex_unlock(&lock);
}

void ada_core_reset_peaks(int device) {
    reset(device, true);
}

void ada_core_reset_totals(int device) {
    reset(device, false);
}
