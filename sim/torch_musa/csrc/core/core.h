/* The part of the simulated torch_musa that needs no torch header: its caching allocator and its
 * streams. It reaches the card only through libmusart's public functions, as the real one does. */
#ifndef ADA_SIM_CORE_H
#define ADA_SIM_CORE_H

#include <musa_runtime_api.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { ADA_CORE_MAX_DEVICES = 16 };

/* A `device` argument below is the index of a device that exists. */

typedef struct {
    int64_t current, peak, allocated, freed;
} ada_core_stat;

enum { ADA_CORE_ALL, ADA_CORE_SMALL, ADA_CORE_LARGE, ADA_CORE_POOLS };
enum {
    ADA_CORE_BLOCKS,
    ADA_CORE_ALLOCATED_BYTES,
    ADA_CORE_REQUESTED_BYTES,
    ADA_CORE_SEGMENTS,
    ADA_CORE_RESERVED_BYTES,
    ADA_CORE_MEASURES,
};

typedef struct {
    ada_core_stat of[ADA_CORE_MEASURES][ADA_CORE_POOLS];
    int64_t retries, failures;
} ada_core_stats;

/* Allocates on the current device. `*block` is what ada_core_free takes. */
musaError_t ada_core_allocate(size_t size, void **pointer, void **block);
/* Keeps the block for reuse. NULL is ignored. */
void ada_core_free(void *block);
/* Gives every kept block back to the runtime. */
void ada_core_empty_cache(void);
/* Caps what the allocator may reserve on a device. */
void ada_core_set_limit(int device, size_t bytes);
ada_core_stats ada_core_get_stats(int device);
void ada_core_reset_peaks(int device);
void ada_core_reset_totals(int device);

/* This thread's stream on a device; NULL is the default one. */
musaStream_t ada_core_current_stream(int device);
void ada_core_set_stream(int device, musaStream_t stream);
/* The next stream of the current device's pool. Streams are shared out in turn, and never freed. */
musaError_t ada_core_pool_stream(int priority, musaStream_t *stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
