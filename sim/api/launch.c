/* Checks a launch against the card's limits, and puts it on its stream. */
#include "api/entry.h"
#include "card/fault.h"
#include "card/machine.h"
#include "exec/kernel.h"
#include "exec/observer.h"

static _Thread_local ada_sim_shape *pending;

void ada_sim_shape_push(ada_sim_shape *shape) {
    shape->outer = pending;
    pending = shape;
}

void ada_sim_shape_pop(void) {
    ada_sim_result(pending->taken ? musaSuccess : musaErrorInvalidDeviceFunction);
    pending = pending->outer;
}

static bool fits(dim3 size, const int limits[3]) {
    return size.x && size.y && size.z && size.x <= (unsigned)limits[0] &&
           size.y <= (unsigned)limits[1] && size.z <= (unsigned)limits[2];
}

static musaError_t check(const ada_sim_kernel *kernel, ada_sim_shape *shape) {
    const ada_sim_turn *running = ada_sim_turn_current();
    const ada_sim_model *model = ada_sim_machine_get()->model;
    musaDeviceProp card = {0};
    ADA_SIM_REQUIRE(shape && !shape->taken, musaErrorMissingConfiguration);
    shape->taken = true;
    if (running && running->command->kind == ADA_SIM_KERNEL) {
        /* A kernel has nobody else to tell. */
        ada_sim_fault_raise(musaErrorNotSupported, "a kernel launched another");
    }
    ADA_SIM_TRY(musaGetDeviceProperties(&card, ada_sim_current_device()));
    if (kernel->arch != model->arch) {
        return ada_sim_explain(musaErrorNoKernelImageForDevice,
                               "kernel %s was built for mp_%d, and the simulated %s is mp_%d",
                               kernel->name, kernel->arch / 10, model->key, model->arch / 10);
    }
    const dim3 block = shape->block;
    ADA_SIM_REQUIRE(fits(shape->grid, card.maxGridSize) && fits(block, card.maxThreadsDim) &&
                        block.x * block.y * block.z <= (unsigned)card.maxThreadsPerBlock,
                    musaErrorInvalidConfiguration);
    ADA_SIM_REQUIRE(shape->shared_bytes <= card.sharedMemPerBlock, musaErrorInvalidValue);
    return musaSuccess;
}

void ada_sim_launch_forms(ada_sim_kernel kernel, ada_sim_checked_form checked) {
    ada_sim_command command;
    const musaError_t error = check(&kernel, pending);
    if (error ||
        !ada_sim_kernel_command((ada_sim_launch_work){kernel, checked, *pending}, &command)) {
        ada_sim_result(error ? error : musaErrorMemoryAllocation);
        kernel.release(kernel.arguments);
        return;
    }
    ada_sim_command_submit(pending->stream, &command);
}

void ada_sim_launch(ada_sim_kernel kernel) {
    ada_sim_launch_forms(kernel, (ada_sim_checked_form){0});
}
