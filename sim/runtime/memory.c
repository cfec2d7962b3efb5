/* Device memory and pinned memory. Both are host memory that the runtime keeps a record of. */
#include "runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 };

typedef enum { DEVICE, PINNED, REGISTERED } range_kind;

typedef struct {
    uintptr_t start;
    size_t size;
    range_kind kind;
    int device;
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *ranges;
static size_t used[ADA_SIM_MAX_DEVICES];

/* Ranges that overlap compare equal. */
static int compare(const void *left, const void *right) {
    const range *a = left;
    const range *b = right;
    return (a->start >= b->start + b->size) - (b->start >= a->start + a->size);
}

static range *find_locked(const void *pointer, size_t size) {
    range **node = tfind(&(range){.start = (uintptr_t)pointer, .size = size}, &ranges, compare);
    return node ? *node : NULL;
}

static musaError_t insert_locked(range *record) {
    size_t free_bytes = ada_sim_machine_get()->capacity - used[record->device];
    if (record->kind == DEVICE && record->size > free_bytes) {
        return musaErrorMemoryAllocation;
    }
    range **node = tsearch(record, &ranges, compare);
    if (!node || *node != record) {
        return node ? musaErrorHostMemoryAlreadyRegistered : musaErrorMemoryAllocation;
    }
    used[record->device] += record->kind == DEVICE ? record->size : 0;
    return musaSuccess;
}

static musaError_t remember(void *pointer, size_t size, range_kind kind) {
    range *record = malloc(sizeof *record);
    ADA_SIM_REQUIRE(record, musaErrorMemoryAllocation);
    *record = (range){(uintptr_t)pointer, size, kind, ada_sim_current_device()};
    pthread_mutex_lock(&lock);
    musaError_t error = insert_locked(record);
    pthread_mutex_unlock(&lock);
    if (error) {
        free(record);
    }
    return ada_sim_result(error); // NOLINT(clang-analyzer-unix.Malloc): the tree holds the record
}

/* Returns false unless a range of that kind starts at `pointer`. */
static bool forget(void *pointer, range_kind kind) {
    pthread_mutex_lock(&lock);
    range *record = find_locked(pointer, 1);
    bool found = record && record->kind == kind && record->start == (uintptr_t)pointer;
    if (found) {
        used[record->device] -= kind == DEVICE ? record->size : 0;
        tdelete(record, &ranges, compare);
        free(record);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static musaError_t allocate(void **pointer, size_t size, range_kind kind) {
    ADA_SIM_ENTER(pointer);
    *pointer = NULL;
    if (size == 0) {
        return musaSuccess;
    }
    void *memory = NULL;
    ADA_SIM_REQUIRE((kind != DEVICE || size <= ada_sim_machine_get()->capacity) &&
                        posix_memalign(&memory, ALIGNMENT, size) == 0,
                    musaErrorMemoryAllocation);
    musaError_t error = remember(memory, size, kind);
    if (error) {
        free(memory);
    } else {
        *pointer = memory;
    }
    return error;
}

static musaError_t release(void *pointer, range_kind kind) {
    ADA_SIM_ENTER(!pointer || forget(pointer, kind));
    free(pointer);
    return musaSuccess;
}

musaError_t musaMalloc(void **pointer, size_t size) {
    return allocate(pointer, size, DEVICE);
}

musaError_t musaFree(void *pointer) {
    return release(pointer, DEVICE);
}

musaError_t musaMallocHost(void **pointer, size_t size) {
    return allocate(pointer, size, PINNED);
}

musaError_t musaHostAlloc(void **pointer, size_t size, unsigned flags) {
    (void)flags; /* portable, mapped and write-combined memory are all alike here */
    return allocate(pointer, size, PINNED);
}

musaError_t musaFreeHost(void *pointer) {
    return release(pointer, PINNED);
}

musaError_t musaHostRegister(void *pointer, size_t size, unsigned flags) {
    (void)flags;
    ADA_SIM_ENTER(pointer && size && size <= UINTPTR_MAX - (uintptr_t)pointer);
    return remember(pointer, size, REGISTERED);
}

musaError_t musaHostUnregister(void *pointer) {
    ADA_SIM_ENTER(pointer);
    ADA_SIM_REQUIRE(forget(pointer, REGISTERED), musaErrorHostMemoryNotRegistered);
    return musaSuccess;
}

musaError_t musaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ADA_SIM_ENTER(free_bytes && total_bytes);
    *total_bytes = ada_sim_machine_get()->capacity;
    pthread_mutex_lock(&lock);
    *free_bytes = *total_bytes - used[ada_sim_current_device()];
    pthread_mutex_unlock(&lock);
    return musaSuccess;
}

/* A copy of the range that holds `pointer`; its size is 0 if there is none. */
static range range_at(const void *pointer) {
    pthread_mutex_lock(&lock);
    const range *record = find_locked(pointer, 1);
    range copy = record ? *record : (range){0};
    pthread_mutex_unlock(&lock);
    return copy;
}

musaError_t musaPointerGetAttributes(musaPointerAttributes *attributes, const void *pointer) {
    ADA_SIM_ENTER(attributes);
    range found = range_at(pointer);
    void *address = (void *)pointer;
    if (!found.size) {
        *attributes = (musaPointerAttributes){musaMemoryTypeUnregistered, -1, NULL, address};
    } else if (found.kind == DEVICE) {
        *attributes = (musaPointerAttributes){musaMemoryTypeDevice, found.device, address, NULL};
    } else {
        *attributes = (musaPointerAttributes){musaMemoryTypeHost, found.device, address, address};
    }
    return musaSuccess;
}

void ada_sim_range_classify(const void *pointer, size_t size, bool *on_device, bool *on_host) {
    range found = range_at(pointer);
    bool inside = found.size && size <= found.start + found.size - (uintptr_t)pointer;
    *on_device = inside; /* a card reaches pinned memory too */
    *on_host = found.size ? inside && found.kind != DEVICE : pointer != NULL;
}
