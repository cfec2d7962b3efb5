#include "api/entry.h"
#include "card/fault.h"
#include "card/machine.h"
#include "exec/stream.h"

#include <stdio.h>
#include <string.h>

static musaError_t check_device(int device) {
    bool exists = device >= 0 && device < ada_sim_machine_get()->device_count;
    return exists ? musaSuccess : musaErrorInvalidDevice;
}

musaError_t musaRuntimeGetVersion(int *version) {
    ADA_SIM_REQUIRE(version, musaErrorInvalidValue);
    *version = MUSART_VERSION;
    return musaSuccess;
}

musaError_t musaGetDeviceCount(int *count) {
    ADA_SIM_REQUIRE(count, musaErrorInvalidValue);
    *count = ada_sim_machine_get()->device_count;
    return ada_sim_result(ada_sim_ready());
}

musaError_t musaGetDevice(int *device) {
    ADA_SIM_ENTER(device);
    *device = ada_sim_current_device();
    return musaSuccess;
}

musaError_t musaSetDevice(int device) {
    ADA_SIM_TRY(ada_sim_ready());
    ADA_SIM_TRY(check_device(device));
    ada_sim_set_device(device);
    return musaSuccess;
}

musaError_t musaGetDeviceProperties(musaDeviceProp *properties, int device) {
    ADA_SIM_ENTER(properties);
    ADA_SIM_TRY(check_device(device));
    const ada_sim_machine *machine = ada_sim_machine_get();
    const ada_sim_model *model = machine->model;
    const int threads = model->block_threads.value;
    const size_t shared = (size_t)model->shared_bytes.value;
    *properties = (musaDeviceProp){
        .totalGlobalMem = machine->capacity,
        .major = model->arch / 100,
        .minor = model->arch / 10 % 10,
        .multiProcessorCount = model->processors.value,
        .warpSize = model->warp.value,
        .sharedMemPerBlock = shared,
        .sharedMemPerBlockOptin = shared,
        .sharedMemPerMultiprocessor = shared,
        .maxThreadsPerBlock = threads,
        .maxThreadsPerMultiProcessor = model->processor_threads.value,
        .maxThreadsDim = {threads, threads, model->block_depth.value},
        .maxGridSize = {INT32_MAX, model->grid_depth.value, model->grid_depth.value},
        .totalConstMem = (size_t)model->constant_bytes.value,
        .regsPerBlock = model->block_registers.value,
        .regsPerMultiprocessor = model->processor_registers.value,
        .l2CacheSize = model->cache_bytes.value,
        .clockRate = model->clock_kilohertz.value,
        .memoryClockRate = model->memory_kilohertz.value,
        .memoryBusWidth = model->bus_bits.value,
        .pciBusID = ada_sim_card_bus(machine->physical[device]),
    };
    ada_sim_card_uuid(machine->physical[device], properties->uuid.bytes);
    snprintf(properties->name, sizeof properties->name, "%s", model->name);
    return musaSuccess;
}

__attribute__((visibility("default"))) musaError_t
ada_sim_first_properties(void *properties, int device) __asm__("musaGetDeviceProperties");

musaError_t ada_sim_first_properties(void *properties, int device) {
    musaDeviceProp all = {0};
    ADA_SIM_ENTER(properties);
    ADA_SIM_TRY(musaGetDeviceProperties(&all, device));
    memcpy(properties, &all, offsetof(musaDeviceProp, totalConstMem));
    return musaSuccess;
}

musaError_t musaDeviceGetAttribute(int *value, musaDeviceAttr attribute, int device) {
    musaDeviceProp card = {0};
    ADA_SIM_ENTER(value);
    ADA_SIM_TRY(musaGetDeviceProperties(&card, device));
    const struct {
        musaDeviceAttr attribute;
        int value;
    } known[] = {
        {musaDevAttrMaxThreadsPerBlock, card.maxThreadsPerBlock},
        {musaDevAttrMaxSharedMemoryPerBlock, (int)card.sharedMemPerBlock},
        {musaDevAttrWarpSize, card.warpSize},
        {musaDevAttrMaxRegistersPerBlock, card.regsPerBlock},
        {musaDevAttrMaxRegistersPerMultiprocessor, card.regsPerMultiprocessor},
        {musaDevAttrClockRate, card.clockRate},
        {musaDevAttrMemoryClockRate, card.memoryClockRate},
        {musaDevAttrGlobalMemoryBusWidth, card.memoryBusWidth},
        {musaDevAttrL2CacheSize, card.l2CacheSize},
        {musaDevAttrPciBusId, card.pciBusID},
        {musaDevAttrPciDeviceId, card.pciDeviceID},
        {musaDevAttrPciDomainId, card.pciDomainID},
        {musaDevAttrMultiProcessorCount, card.multiProcessorCount},
        {musaDevAttrMaxThreadsPerMultiProcessor, card.maxThreadsPerMultiProcessor},
        {musaDevAttrComputeCapabilityMajor, card.major},
        {musaDevAttrComputeCapabilityMinor, card.minor},
        {musaDevAttrMaxSharedMemoryPerMultiprocessor, (int)card.sharedMemPerMultiprocessor},
        {musaDevAttrMaxSharedMemoryPerBlockOptin, (int)card.sharedMemPerBlockOptin},
    };
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        if (known[i].attribute == attribute) {
            *value = known[i].value;
            return musaSuccess;
        }
    }
    return ada_sim_result(musaErrorInvalidValue);
}

/* Every kernel may have all of the shared memory, so there is nothing to set. */
musaError_t musaFuncSetAttribute(const void *kernel, musaFuncAttribute attribute, int value) {
    ADA_SIM_ENTER(attribute == musaFuncAttributeMaxDynamicSharedMemorySize
                      ? value >= 0 && value <= ada_sim_machine_get()->model->shared_bytes.value
                      : attribute == musaFuncAttributePreferredSharedMemoryCarveout);
    ADA_SIM_REQUIRE(kernel, musaErrorInvalidDeviceFunction);
    return musaSuccess;
}

musaError_t musaDeviceCanAccessPeer(int *can, int device, int peer) {
    ADA_SIM_ENTER(can);
    ADA_SIM_TRY(check_device(device));
    ADA_SIM_TRY(check_device(peer));
    *can = device != peer;
    return musaSuccess;
}

musaError_t musaDeviceSynchronize(void) {
    ADA_SIM_TRY(ada_sim_ready());
    ada_sim_count_host_wait();
    return ada_sim_result(ada_sim_device_wait(__func__));
}

musaError_t musaDeviceReset(void) {
    ada_sim_fault_clear();
    musaGetLastError();
    ADA_SIM_TRY(ada_sim_ready());
    return ada_sim_result(ada_sim_queue_finish_all(ada_sim_current_device()));
}
