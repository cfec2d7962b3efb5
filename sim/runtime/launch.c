/* Checks a launch, puts it on its stream, and runs its blocks. */
#include "block.h"
#include "runtime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

_Alignas(1024) unsigned char ada_sim_dynamic_shared[ADA_SIM_SHARED_BYTES];

static pthread_mutex_t card = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t launches;
static _Atomic musaError_t fault;
static _Thread_local ada_sim_shape *pending;
static _Thread_local bool on_card;

uint64_t ada_sim_launch_count(void) {
    return launches;
}

musaError_t ada_sim_kernel_fault(void) {
    return fault;
}

musaError_t musaDeviceReset(void) {
    fault = musaSuccess;
    musaGetLastError();
    return ada_sim_result(ada_sim_ready());
}

void ada_sim_shape_push(ada_sim_shape *shape) {
    shape->outer = pending;
    pending = shape;
}

void ada_sim_shape_pop(void) {
    ada_sim_result(pending->taken ? musaSuccess : musaErrorInvalidDeviceFunction);
    pending = pending->outer;
}

typedef struct {
    ada_sim_kernel kernel;
    ada_sim_shape shape;
} launch;

static musaError_t run_launch(void *work) {
    const launch *self = work;
    const dim3 grid = self->shape.grid;
    const dim3 size = self->shape.block;
    pthread_mutex_lock(&card);
    on_card = true;
    launches++;
    ada_sim_this_block.grid_size = (uint3){grid.x, grid.y, grid.z};
    ada_sim_this_block.size = (uint3){size.x, size.y, size.z};
    musaError_t error = ada_sim_blocks_run(&self->kernel, self->shape.shared_bytes);
    if (error) {
        fault = error;
    }
    on_card = false;
    pthread_mutex_unlock(&card);
    return error;
}

static void release_launch(void *work) {
    launch *self = work;
    self->kernel.release(self->kernel.arguments);
    free(self);
}

static bool fits(dim3 size, const int limits[3]) {
    return size.x && size.y && size.z && size.x <= (unsigned)limits[0] &&
           size.y <= (unsigned)limits[1] && size.z <= (unsigned)limits[2];
}

static musaError_t check(const ada_sim_kernel *kernel, ada_sim_shape *shape) {
    musaDeviceProp limits = {0};
    ADA_SIM_REQUIRE(shape && !shape->taken, musaErrorMissingConfiguration);
    shape->taken = true;
    if (on_card) {
        fault = musaErrorNotSupported; /* a kernel has nobody else to tell */
    }
    ADA_SIM_TRY(musaGetDeviceProperties(&limits, ada_sim_current_device()));
    ADA_SIM_REQUIRE(kernel->arch == ADA_SIM_ARCH, musaErrorNoKernelImageForDevice);
    dim3 block = shape->block;
    ADA_SIM_REQUIRE(fits(shape->grid, limits.maxGridSize) && fits(block, limits.maxThreadsDim) &&
                        block.x * block.y * block.z <= ADA_SIM_BLOCK_THREADS,
                    musaErrorInvalidConfiguration);
    ADA_SIM_REQUIRE(shape->shared_bytes <= ADA_SIM_SHARED_BYTES, musaErrorInvalidValue);
    return musaSuccess;
}

void ada_sim_launch(ada_sim_kernel kernel) {
    musaError_t error = check(&kernel, pending);
    launch *work = error ? NULL : malloc(sizeof *work);
    if (!work) {
        ada_sim_result(error ? error : musaErrorMemoryAllocation);
        kernel.release(kernel.arguments);
        return;
    }
    *work = (launch){kernel, *pending};
    ada_sim_submit(pending->stream, run_launch, work, release_launch);
}
