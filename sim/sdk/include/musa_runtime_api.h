/* The simulated card's runtime API: the part of MUSA's that it implements.
 *
 * The names are those that Moore Threads' public code uses. No MUSA SDK header is public, so the
 * error numbers follow CUDA's and the structs hold only the fields that the simulator fills. */
#ifndef MUSA_RUNTIME_API_H
#define MUSA_RUNTIME_API_H

#include <stddef.h>

#ifdef __cplusplus
#define MUSART_DEFAULT(value) = value
extern "C" {
#else
#define MUSART_DEFAULT(value)
#endif
#pragma GCC visibility push(default)

#define MUSART_VERSION 50200

#ifdef MUSA_API_PER_THREAD_DEFAULT_STREAM
#include <sim/per_thread.h>
#endif

#define MUSART_ERRORS(X)                                                                           \
    X(musaSuccess, 0, "no error")                                                                  \
    X(musaErrorInvalidValue, 1, "invalid argument")                                                \
    X(musaErrorMemoryAllocation, 2, "out of memory")                                               \
    X(musaErrorInitializationError, 3, "initialization error")                                     \
    X(musaErrorInvalidConfiguration, 9, "invalid configuration argument")                          \
    X(musaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                    \
    X(musaErrorMissingConfiguration, 52, "__global__ function call is not configured")             \
    X(musaErrorInvalidDeviceFunction, 98, "invalid device function")                               \
    X(musaErrorNoDevice, 100, "no MUSA-capable device is detected")                                \
    X(musaErrorInvalidDevice, 101, "invalid device ordinal")                                       \
    X(musaErrorNoKernelImageForDevice, 209, "no kernel image is available for the device")         \
    X(musaErrorInvalidResourceHandle, 400, "invalid resource handle")                              \
    X(musaErrorIllegalState, 401, "the operation cannot be performed in the present state")        \
    X(musaErrorNotReady, 600, "device not ready")                                                  \
    X(musaErrorIllegalAddress, 700, "an illegal memory access was encountered")                    \
    X(musaErrorLaunchTimeout, 702, "the launch timed out and was terminated")                      \
    X(musaErrorHostMemoryAlreadyRegistered, 712, "host memory is already mapped")                  \
    X(musaErrorHostMemoryNotRegistered, 713, "host memory is not registered")                      \
    X(musaErrorLaunchFailure, 719, "unspecified launch failure")                                   \
    X(musaErrorNotSupported, 801, "operation not supported")                                       \
    X(musaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")  \
    X(musaErrorStreamCaptureInvalidated, 901,                                                      \
      "operation failed due to an earlier error in capture")                                       \
    X(musaErrorStreamCaptureMerge, 902, "operation would merge separate captures")                 \
    X(musaErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream")            \
    X(musaErrorStreamCaptureUnjoined, 904, "capturing stream has unjoined work")                   \
    X(musaErrorStreamCaptureImplicit, 906, "the default stream would wait for a capturing stream") \
    X(musaErrorStreamCaptureWrongThread, 908, "the capture began on another thread")               \
    X(musaErrorUnknown, 999, "unknown error")

typedef enum musaError {
#define MUSART_ERROR_CODE(name, code, text) name = (code),
    MUSART_ERRORS(MUSART_ERROR_CODE)
#undef MUSART_ERROR_CODE
} musaError_t;

const char *musaGetErrorName(musaError_t error);
/* Where the simulator knows the cause, such as what spoiled a capture, the text ends with it, and
 * is good until the thread's next call. */
const char *musaGetErrorString(musaError_t error);
musaError_t musaGetLastError(void);
musaError_t musaPeekAtLastError(void);

/* Devices */

typedef struct MUuuid_st {
    char bytes[16];
} musaUUID_t;

typedef struct musaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int major;
    int minor;
    int multiProcessorCount;
    int warpSize;
    int integrated;
    int isMultiGpuBoard;
    size_t sharedMemPerBlock;
    size_t sharedMemPerBlockOptin;
    size_t sharedMemPerMultiprocessor;
    int maxThreadsPerBlock;
    int maxThreadsPerMultiProcessor;
    int maxThreadsDim[3];
    int maxGridSize[3];
    size_t totalConstMem;
    int regsPerBlock;
    int regsPerMultiprocessor;
    int l2CacheSize;
    int clockRate;
    int memoryClockRate;
    int memoryBusWidth;
    int pciDomainID;
    int pciBusID;
    int pciDeviceID;
    musaUUID_t uuid;
} musaDeviceProp;

typedef enum musaDeviceAttr {
    musaDevAttrMaxThreadsPerBlock = 1,
    musaDevAttrMaxSharedMemoryPerBlock = 8,
    musaDevAttrWarpSize = 10,
    musaDevAttrMaxRegistersPerBlock = 12,
    musaDevAttrClockRate = 13,
    musaDevAttrMultiProcessorCount = 16,
    musaDevAttrPciBusId = 33,
    musaDevAttrPciDeviceId = 34,
    musaDevAttrMemoryClockRate = 36,
    musaDevAttrGlobalMemoryBusWidth = 37,
    musaDevAttrL2CacheSize = 38,
    musaDevAttrMaxThreadsPerMultiProcessor = 39,
    musaDevAttrPciDomainId = 50,
    musaDevAttrComputeCapabilityMajor = 75,
    musaDevAttrComputeCapabilityMinor = 76,
    musaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
    musaDevAttrMaxRegistersPerMultiprocessor = 82,
    musaDevAttrMaxSharedMemoryPerBlockOptin = 97,
} musaDeviceAttr;

typedef enum musaFuncAttribute {
    musaFuncAttributeMaxDynamicSharedMemorySize = 8,
    musaFuncAttributePreferredSharedMemoryCarveout = 9,
} musaFuncAttribute;

musaError_t musaRuntimeGetVersion(int *version);
musaError_t musaGetDeviceCount(int *count);
musaError_t musaGetDevice(int *device);
musaError_t musaSetDevice(int device);
/* The symbol without the suffix fills the fields up to maxGridSize, for callers that know no more.
 */
musaError_t musaGetDeviceProperties(musaDeviceProp *properties,
                                    int device) __asm__("musaGetDeviceProperties_v2");
musaError_t musaDeviceGetAttribute(int *value, musaDeviceAttr attribute, int device);
musaError_t musaFuncSetAttribute(const void *kernel, musaFuncAttribute attribute, int value);
musaError_t musaDeviceCanAccessPeer(int *can, int device, int peer);
musaError_t musaDeviceSynchronize(void);
/* Forgets a kernel's fault. Unlike a card's, it frees nothing. */
musaError_t musaDeviceReset(void);

/* Streams and events */

typedef struct MUstream_st *musaStream_t;
typedef struct MUevent_st *musaEvent_t;

#define musaStreamLegacy ((musaStream_t)1)
#define musaStreamPerThread ((musaStream_t)2)
enum { musaStreamDefault = 0, musaStreamNonBlocking = 1 };
enum { musaEventDefault = 0, musaEventBlockingSync = 1, musaEventDisableTiming = 2 };

musaError_t musaDeviceGetStreamPriorityRange(int *least, int *greatest);
musaError_t musaStreamCreate(musaStream_t *stream);
musaError_t musaStreamCreateWithFlags(musaStream_t *stream, unsigned flags);
musaError_t musaStreamCreateWithPriority(musaStream_t *stream, unsigned flags, int priority);
musaError_t musaStreamDestroy(musaStream_t stream);
musaError_t musaStreamGetPriority(musaStream_t stream, int *priority);
musaError_t musaStreamQuery(musaStream_t stream);
musaError_t musaStreamSynchronize(musaStream_t stream);
musaError_t musaStreamWaitEvent(musaStream_t stream, musaEvent_t event,
                                unsigned flags MUSART_DEFAULT(0));

musaError_t musaEventCreate(musaEvent_t *event);
musaError_t musaEventCreateWithFlags(musaEvent_t *event, unsigned flags);
musaError_t musaEventDestroy(musaEvent_t event);
musaError_t musaEventRecord(musaEvent_t event, musaStream_t stream MUSART_DEFAULT(0));
musaError_t musaEventQuery(musaEvent_t event);
musaError_t musaEventSynchronize(musaEvent_t event);
musaError_t musaEventElapsedTime(float *milliseconds, musaEvent_t start, musaEvent_t end);

/* Memory */

typedef enum musaMemcpyKind {
    musaMemcpyHostToHost,
    musaMemcpyHostToDevice,
    musaMemcpyDeviceToHost,
    musaMemcpyDeviceToDevice,
    musaMemcpyDefault,
} musaMemcpyKind;

typedef enum musaMemoryType {
    musaMemoryTypeUnregistered,
    musaMemoryTypeHost,
    musaMemoryTypeDevice,
} musaMemoryType;

typedef struct musaPointerAttributes {
    musaMemoryType type;
    int device;
    void *devicePointer;
    void *hostPointer;
} musaPointerAttributes;

enum { musaHostAllocDefault = 0, musaHostRegisterDefault = 0 };

musaError_t musaMalloc(void **pointer, size_t size);
musaError_t musaFree(void *pointer);
musaError_t musaMallocHost(void **pointer, size_t size);
musaError_t musaHostAlloc(void **pointer, size_t size, unsigned flags);
musaError_t musaFreeHost(void *pointer);
musaError_t musaHostRegister(void *pointer, size_t size, unsigned flags);
musaError_t musaHostUnregister(void *pointer);
musaError_t musaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
musaError_t musaPointerGetAttributes(musaPointerAttributes *attributes, const void *pointer);
musaError_t musaMemcpy(void *to, const void *from, size_t size, musaMemcpyKind kind);
musaError_t musaMemcpyAsync(void *to, const void *from, size_t size, musaMemcpyKind kind,
                            musaStream_t stream MUSART_DEFAULT(0));
musaError_t musaMemset(void *pointer, int value, size_t size);
musaError_t musaMemsetAsync(void *pointer, int value, size_t size,
                            musaStream_t stream MUSART_DEFAULT(0));

#include "musa_graph_api.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
