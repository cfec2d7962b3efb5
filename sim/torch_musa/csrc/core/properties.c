/* musaDeviceProp, by the names that torch_musa gives its fields. */
#include "core.h"

#include "../aten/context.h"

#define FIELDS(X)                                                     \
    X("major", major)                                                 \
    X("minor", minor)                                                 \
    X("total_memory", totalGlobalMem)                                 \
    X("multi_processor_count", multiProcessorCount)                   \
    X("is_integrated", integrated)                                    \
    X("is_multi_gpu_board", isMultiGpuBoard)                          \
    X("warp_size", warpSize)                                          \
    X("max_threads_per_block", maxThreadsPerBlock)                    \
    X("max_threads_per_multi_processor", maxThreadsPerMultiProcessor) \
    X("shared_memory_per_block", sharedMemPerBlock)                   \
    X("shared_memory_per_block_optin", sharedMemPerBlockOptin)        \
    X("shared_memory_per_multiprocessor", sharedMemPerMultiprocessor) \
    X("regs_per_multiprocessor", regsPerMultiprocessor)               \
    X("clock_rate", clockRate)                                        \
    X("memory_clock_rate", memoryClockRate)                           \
    X("memory_bus_width", memoryBusWidth)                             \
    X("L2_cache_size", l2CacheSize)                                   \
    X("pci_bus_id", pciBusID)                                         \
    X("pci_device_id", pciDeviceID)                                   \
    X("pci_domain_id", pciDomainID)

musaError_t ada_core_describe(int device, void (*number)(const char *name, int64_t value),
                              const char **name, const char **uuid) {
    musaDeviceProp *card = NULL;
    musaError_t error = ada_sim_kernels_properties(&card, device);
    if (error == musaSuccess) {
#define GIVE(label, field) number(label, (int64_t)card->field);
        FIELDS(GIVE)
        *name = card->name;
        *uuid = card->uuid.bytes;
    }
    return error;
}
