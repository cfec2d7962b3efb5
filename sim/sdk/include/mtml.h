/* MUSA's management library, as far as the simulator has it. The names, numbers and layouts follow
 * Moore Threads' Python binding, mthreads-ml-py 2.4.3. */
#ifndef ADA_SIM_MTML_H
#define ADA_SIM_MTML_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    MTML_SUCCESS = 0,
    MTML_ERROR_DRIVER_NOT_LOADED = 1,
    MTML_ERROR_DRIVER_FAILURE = 2,
    MTML_ERROR_INVALID_ARGUMENT = 3,
    MTML_ERROR_NOT_SUPPORTED = 4,
    MTML_ERROR_INSUFFICIENT_SIZE = 6,
    MTML_ERROR_INSUFFICIENT_MEMORY = 8,
} MtmlReturn;

typedef struct MtmlLibrary MtmlLibrary;
typedef struct MtmlSystem MtmlSystem;
typedef struct MtmlDevice MtmlDevice;
typedef struct MtmlGpu MtmlGpu;
typedef struct MtmlMemory MtmlMemory;

typedef struct {
    char sbdf[32];
    unsigned segment, bus, device, pciDeviceId, pciSubsystemId, busWidth;
    float pciMaxSpeed, pciCurSpeed;
    unsigned pciMaxWidth, pciCurWidth, pciMaxGen, pciCurGen;
    int rsvd[6];
} MtmlPciInfo;

MtmlReturn mtmlLibraryInit(MtmlLibrary **library);
MtmlReturn mtmlLibraryShutDown(MtmlLibrary *library);
MtmlReturn mtmlLibraryCountDevice(const MtmlLibrary *library, unsigned *count);
MtmlReturn mtmlLibraryInitDeviceByIndex(MtmlLibrary *library, unsigned index, MtmlDevice **device);
MtmlReturn mtmlLibraryFreeDevice(MtmlDevice *device);
MtmlReturn mtmlLibraryInitSystem(MtmlLibrary *library, MtmlSystem **system);
MtmlReturn mtmlLibraryFreeSystem(MtmlSystem *system);
MtmlReturn mtmlSystemGetDriverVersion(const MtmlSystem *system, char *version, unsigned size);
const char *mtmlErrorString(MtmlReturn error);

MtmlReturn mtmlDeviceGetIndex(const MtmlDevice *device, unsigned *index);
MtmlReturn mtmlDeviceGetName(const MtmlDevice *device, char *name, unsigned size);
MtmlReturn mtmlDeviceGetUUID(const MtmlDevice *device, char *uuid, unsigned size);
MtmlReturn mtmlDeviceGetPciInfo(const MtmlDevice *device, MtmlPciInfo *info);
MtmlReturn mtmlDeviceGetPowerUsage(const MtmlDevice *device, const unsigned *milliwatts);
MtmlReturn mtmlDeviceInitGpu(MtmlDevice *device, MtmlGpu **gpu);
MtmlReturn mtmlDeviceFreeGpu(MtmlGpu *gpu);
MtmlReturn mtmlDeviceInitMemory(MtmlDevice *device, MtmlMemory **memory);
MtmlReturn mtmlDeviceFreeMemory(MtmlMemory *memory);

MtmlReturn mtmlGpuGetUtilization(const MtmlGpu *gpu, unsigned *percent);
MtmlReturn mtmlGpuGetTemperature(const MtmlGpu *gpu, const unsigned *celsius);
MtmlReturn mtmlGpuGetClock(const MtmlGpu *gpu, unsigned *megahertz);
MtmlReturn mtmlGpuGetMaxClock(const MtmlGpu *gpu, unsigned *megahertz);

MtmlReturn mtmlMemoryGetTotal(const MtmlMemory *memory, unsigned long long *bytes);
MtmlReturn mtmlMemoryGetUsed(const MtmlMemory *memory, unsigned long long *bytes);
MtmlReturn mtmlMemoryGetUtilization(const MtmlMemory *memory, unsigned *percent);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
