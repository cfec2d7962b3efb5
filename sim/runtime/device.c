#include "runtime.h"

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
        .major = 3,
        .minor = 1,
        .multiProcessorCount = 8,
        .warpSize = 32,
    };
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
    return ada_sim_result(ada_sim_ready());
}
