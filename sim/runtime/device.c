#include "graph.h"

#include <sim/launch.h>

static _Thread_local int current_device;

int ada_sim_current_device(void) {
    return current_device;
}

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
    *device = current_device;
    return musaSuccess;
}

musaError_t musaSetDevice(int device) {
    ADA_SIM_TRY(ada_sim_ready());
    ADA_SIM_TRY(check_device(device));
    current_device = device;
    return musaSuccess;
}

musaError_t musaGetDeviceProperties(musaDeviceProp *properties, int device) {
    ADA_SIM_ENTER(properties);
    ADA_SIM_TRY(check_device(device));
    /* The architecture is mp_31's. The name is no real card's, so that nothing measured here can
     * be filed under one. */
    *properties = (musaDeviceProp){
        .name = "MUSA Simulator",
        .totalGlobalMem = ada_sim_machine_get()->capacity,
        .major = ADA_SIM_ARCH / 100,
        .minor = ADA_SIM_ARCH / 10 % 10,
        .multiProcessorCount = 8,
        .warpSize = ADA_SIM_WARP,
        .sharedMemPerBlock = ADA_SIM_SHARED_BYTES,
        .sharedMemPerBlockOptin = ADA_SIM_SHARED_BYTES,
        .sharedMemPerMultiprocessor = ADA_SIM_SHARED_BYTES,
        .maxThreadsPerBlock = ADA_SIM_BLOCK_THREADS,
        .maxThreadsPerMultiProcessor = 2 * ADA_SIM_BLOCK_THREADS,
        .maxThreadsDim = {ADA_SIM_BLOCK_THREADS, ADA_SIM_BLOCK_THREADS, 64},
        .maxGridSize = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    };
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
                      ? value >= 0 && value <= ADA_SIM_SHARED_BYTES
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
    return ada_sim_device_wait();
}
