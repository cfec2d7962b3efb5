/* The simulated card's driver API, in libmusa. Its errors have the runtime's numbers. */
#ifndef __musa_musa_h__
#define __musa_musa_h__ // NOLINT(bugprone-reserved-identifier): programs test for it

#include <stdint.h>
#include <stdlib.h>

#define MUSA_VERSION 50200
#define MUSAAPI

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ADA_SIM_DRIVER_ERRORS(X)                  \
    X(MUSA_SUCCESS, 0)                            \
    X(MUSA_ERROR_INVALID_VALUE, 1)                \
    X(MUSA_ERROR_OUT_OF_MEMORY, 2)                \
    X(MUSA_ERROR_NOT_INITIALIZED, 3)              \
    X(MUSA_ERROR_DEINITIALIZED, 4)                \
    X(MUSA_ERROR_NO_DEVICE, 100)                  \
    X(MUSA_ERROR_INVALID_DEVICE, 101)             \
    X(MUSA_ERROR_INVALID_IMAGE, 200)              \
    X(MUSA_ERROR_INVALID_CONTEXT, 201)            \
    X(MUSA_ERROR_NO_BINARY_FOR_GPU, 209)          \
    X(MUSA_ERROR_FILE_NOT_FOUND, 301)             \
    X(MUSA_ERROR_INVALID_HANDLE, 400)             \
    X(MUSA_ERROR_NOT_FOUND, 500)                  \
    X(MUSA_ERROR_NOT_READY, 600)                  \
    X(MUSA_ERROR_ILLEGAL_ADDRESS, 700)            \
    X(MUSA_ERROR_LAUNCH_TIMEOUT, 702)             \
    X(MUSA_ERROR_ASSERT, 710)                     \
    X(MUSA_ERROR_LAUNCH_FAILED, 719)              \
    X(MUSA_ERROR_NOT_SUPPORTED, 801)              \
    X(MUSA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900) \
    X(MUSA_ERROR_STREAM_CAPTURE_INVALIDATED, 901) \
    X(MUSA_ERROR_UNKNOWN, 999)

typedef enum {
#define ADA_SIM_DRIVER_ERROR(name, code) name = (code),
    ADA_SIM_DRIVER_ERRORS(ADA_SIM_DRIVER_ERROR)
#undef ADA_SIM_DRIVER_ERROR
} MUresult;

typedef uint32_t muuint32_t;
typedef uint64_t muuint64_t;
enum { MU_GET_PROC_ADDRESS_DEFAULT, MU_GET_PROC_ADDRESS_LEGACY_STREAM };
typedef enum {
    MU_GET_PROC_ADDRESS_SUCCESS,
    MU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
} MUdriverProcAddressQueryResult;

MUresult muInit(unsigned flags);
MUresult muGetProcAddress(const char *name, void **function, int version, muuint64_t flags,
                          MUdriverProcAddressQueryResult *status);
MUresult muDriverGetVersion(int *version);
MUresult muGetErrorName(MUresult error, const char **name);
MUresult muGetErrorString(MUresult error, const char **text);

/* Devices */

typedef int MUdevice;

typedef enum MUdevice_attribute_enum {
    MU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    MU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
    MU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
    MU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
    MU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
    MU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
    MU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
    MU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    MU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
    MU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    MU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
    MU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
    MU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    MU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
    MU_DEVICE_ATTRIBUTE_GPU_OVERLAP = 15,
    MU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    MU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17,
    MU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
    MU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
    MU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH = 24,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT = 25,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH = 26,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH = 27,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT = 28,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS = 29,
    MU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT = 30,
    MU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = 31,
    MU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
    MU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33,
    MU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = 34,
    MU_DEVICE_ATTRIBUTE_TCC_DRIVER = 35,
    MU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
    MU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
    MU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    MU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    MU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = 40,
    MU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH = 42,
    MU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS = 43,
    MU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = 50,
    MU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    MU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    MU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED = 78,
    MU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
    MU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
    MU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
    MU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD = 84,
    MU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED = 86,
    MU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
    MU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
    MU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED = 90,
    MU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
    MU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH = 96,
    MU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    MU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,
    MU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE = 108,
    MU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111,
    MU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
    MU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51,
    MU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED = 102,
    MU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
    MU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED = 107,
} MUdevice_attribute;

typedef enum {
    MU_COMPUTEMODE_DEFAULT,
    MU_COMPUTEMODE_PROHIBITED = 2,
    MU_COMPUTEMODE_EXCLUSIVE_PROCESS,
} MUcomputemode;

MUresult muDeviceGet(MUdevice *device, int ordinal);
MUresult muDeviceGetCount(int *count);
MUresult muDeviceGetName(char *name, int size, MUdevice device);
MUresult muDeviceTotalMem(size_t *bytes, MUdevice device);
MUresult muDeviceGetAttribute(int *value, MUdevice_attribute attribute, MUdevice device);
MUresult muDeviceComputeCapability(int *major, int *minor, MUdevice device);
MUresult muDeviceCanAccessPeer(int *can, MUdevice device, MUdevice peer);

/* Contexts. One is only a name for its device, so all of a device's share their memory. A thread
 * that has set none has the primary context of the runtime's current device. */

typedef struct MUctx_st *MUcontext;

/* The simulator can apply none of these, so the count must be 0. */
typedef struct MUctxCreateParams {
    void *execAffinityParams;
    int numExecAffinityParams;
} MUctxCreateParams;

enum {
    MU_CTX_SCHED_AUTO = 0,
    MU_CTX_SCHED_SPIN = 1,
    MU_CTX_SCHED_YIELD = 2,
    MU_CTX_SCHED_BLOCKING_SYNC = 4,
    MU_CTX_MAP_HOST = 8
};

MUresult muCtxCreate(MUcontext *context, unsigned flags, MUdevice device);
MUresult muCtxCreate_v4(MUcontext *context, MUctxCreateParams *more, unsigned flags,
                        MUdevice device);
MUresult muCtxDestroy(MUcontext context);
MUresult muCtxPushCurrent(MUcontext context);
MUresult muCtxPopCurrent(MUcontext *context);
MUresult muCtxSetCurrent(MUcontext context);
MUresult muCtxGetCurrent(MUcontext *context);
MUresult muCtxGetDevice(MUdevice *device);
MUresult muCtxSynchronize(void);
MUresult muDevicePrimaryCtxRetain(MUcontext *context, MUdevice device);
MUresult muDevicePrimaryCtxRelease(MUdevice device);

/* Streams and events are the runtime's. */

typedef struct MUstream_st *MUstream;
typedef struct MUevent_st *MUevent;

enum { MU_STREAM_DEFAULT, MU_STREAM_NON_BLOCKING };
enum { MU_EVENT_DEFAULT, MU_EVENT_BLOCKING_SYNC, MU_EVENT_DISABLE_TIMING };

MUresult muStreamCreate(MUstream *stream, unsigned flags);
MUresult muStreamDestroy(MUstream stream);
MUresult muStreamSynchronize(MUstream stream);
MUresult muStreamWaitEvent(MUstream stream, MUevent event, unsigned flags);
MUresult muEventCreate(MUevent *event, unsigned flags);
MUresult muEventDestroy(MUevent event);
MUresult muEventRecord(MUevent event, MUstream stream);
MUresult muEventSynchronize(MUevent event);
MUresult muEventElapsedTime(float *milliseconds, MUevent start, MUevent end);

/* Memory */

typedef unsigned long long MUdeviceptr;

MUresult muMemAlloc(MUdeviceptr *pointer, size_t size);
MUresult muMemFree(MUdeviceptr pointer);
MUresult muMemAllocHost(void **pointer, size_t size);
MUresult muMemHostAlloc(void **pointer, size_t size, unsigned flags);
MUresult muMemFreeHost(void *pointer);
MUresult muMemGetInfo(size_t *free_bytes, size_t *total_bytes);
MUresult muMemcpyHtoD(MUdeviceptr to, const void *from, size_t size);
MUresult muMemcpyDtoH(void *to, MUdeviceptr from, size_t size);
MUresult muMemcpyDtoD(MUdeviceptr to, MUdeviceptr from, size_t size);
MUresult muMemcpyHtoDAsync(MUdeviceptr to, const void *from, size_t size, MUstream stream);
MUresult muMemcpyDtoHAsync(void *to, MUdeviceptr from, size_t size, MUstream stream);
MUresult muMemcpyDtoDAsync(MUdeviceptr to, MUdeviceptr from, size_t size, MUstream stream);
MUresult muMemsetD8(MUdeviceptr to, unsigned char value, size_t count);
MUresult muMemsetD16(MUdeviceptr to, unsigned short value, size_t count);
MUresult muMemsetD32(MUdeviceptr to, unsigned value, size_t count);
MUresult muMemsetD8Async(MUdeviceptr to, unsigned char value, size_t count, MUstream stream);
MUresult muMemsetD32Async(MUdeviceptr to, unsigned value, size_t count, MUstream stream);

/* Virtual memory */

typedef unsigned long long MUmemGenericAllocationHandle;
typedef enum { MU_MEM_ALLOCATION_TYPE_INVALID, MU_MEM_ALLOCATION_TYPE_PINNED } MUmemAllocationType;
typedef enum { MU_MEM_HANDLE_TYPE_NONE } MUmemAllocationHandleType;
typedef enum { MU_MEM_LOCATION_TYPE_INVALID, MU_MEM_LOCATION_TYPE_DEVICE } MUmemLocationType;

typedef enum {
    MU_MEM_ALLOC_GRANULARITY_MINIMUM,
    MU_MEM_ALLOC_GRANULARITY_RECOMMENDED,
} MUmemAllocationGranularity_flags;

typedef enum {
    MU_MEM_ACCESS_FLAGS_PROT_NONE = 0,
    MU_MEM_ACCESS_FLAGS_PROT_READ = 1,
    MU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
} MUmemAccess_flags;

typedef struct MUmemLocation {
    MUmemLocationType type;
    int id;
} MUmemLocation;

typedef struct MUmemAllocationProp {
    MUmemAllocationType type;
    MUmemAllocationHandleType requestedHandleTypes;
    MUmemLocation location;
} MUmemAllocationProp;

typedef struct MUmemAccessDesc {
    MUmemLocation location;
    MUmemAccess_flags flags;
} MUmemAccessDesc;

MUresult muMemGetAllocationGranularity(size_t *granularity, const MUmemAllocationProp *properties,
                                       MUmemAllocationGranularity_flags which);
MUresult muMemAddressReserve(MUdeviceptr *pointer, size_t size, size_t alignment, MUdeviceptr hint,
                             unsigned long long flags);
MUresult muMemAddressFree(MUdeviceptr pointer, size_t size);
MUresult muMemCreate(MUmemGenericAllocationHandle *handle, size_t size,
                     const MUmemAllocationProp *properties, unsigned long long flags);
MUresult muMemRelease(MUmemGenericAllocationHandle handle);
MUresult muMemMap(MUdeviceptr pointer, size_t size, size_t offset,
                  MUmemGenericAllocationHandle handle, unsigned long long flags);
MUresult muMemUnmap(MUdeviceptr pointer, size_t size);
MUresult muMemSetAccess(MUdeviceptr pointer, size_t size, const MUmemAccessDesc *access,
                        size_t count);

/* Modules, which `mcc --musa-device-only -c` makes */

typedef struct MUmod_st *MUmodule;
typedef struct MUfunc_st *MUfunction;
typedef size_t (*MUoccupancyB2DSize)(int threads);

#define MU_LAUNCH_PARAM_END ((void *)0)
#define MU_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define MU_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)

typedef enum {
    MU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    MU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
    MU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
    MU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
    MU_FUNC_ATTRIBUTE_NUM_REGS,
    MU_FUNC_ATTRIBUTE_PTX_VERSION,
    MU_FUNC_ATTRIBUTE_BINARY_VERSION,
} MUfunction_attribute;

/* No function here takes one, but CUTLASS keeps an array of them. */
typedef struct {
    int id;
    union {
        struct {
            unsigned x, y, z;
        } clusterDim;
    } value;
} MUlaunchAttribute;

MUresult muFuncGetAttribute(int *value, MUfunction_attribute attribute, MUfunction function);
MUresult muModuleLoad(MUmodule *module, const char *path);
MUresult muModuleLoadData(MUmodule *module, const void *image);
MUresult muModuleUnload(MUmodule module);
MUresult muModuleGetFunction(MUfunction *function, MUmodule module, const char *name);
MUresult muModuleGetGlobal(MUdeviceptr *pointer, size_t *size, MUmodule module, const char *name);
MUresult muLaunchKernel(MUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        MUstream stream, void **arguments, void **extra);
MUresult muOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, MUfunction function, int threads,
                                                     size_t shared_bytes);
MUresult muOccupancyMaxPotentialBlockSize(int *blocks, int *threads, MUfunction function,
                                          MUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int limit);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
