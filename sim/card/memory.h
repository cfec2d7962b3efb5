/* Device memory and pinned memory, and the record of both. */
#ifndef ADA_SIM_MEMORY_H
#define ADA_SIM_MEMORY_H

#include <musa_runtime_api.h>

#include <stdbool.h>
#include <stdint.h>

typedef enum { ADA_SIM_DEVICE, ADA_SIM_PINNED, ADA_SIM_REGISTERED } ada_sim_memory_kind;

typedef struct {
    uintptr_t start;
    size_t size;   /* 0 for no allocation */
    size_t usable; /* less than the size while a caching allocator has lent out only that much */
    ada_sim_memory_kind kind;
    int device;
} ada_sim_allocation;

/* Allocates device or pinned memory on the current device. `size` is not 0. */
musaError_t ada_sim_memory_allocate(void **pointer, size_t size, ada_sim_memory_kind kind);
musaError_t ada_sim_memory_register(void *pointer, size_t size);

/* Frees or unregisters. Returns false unless an allocation of that kind starts at `pointer`. */
bool ada_sim_memory_release(void *pointer, ada_sim_memory_kind kind);

/* An allocation that has any of those bytes. */
ada_sim_allocation ada_sim_memory_find(const void *pointer, size_t size);

void ada_sim_memory_set_usable(const void *pointer, size_t usable);

size_t ada_sim_memory_used(int device);

#endif
