// For sources that are not ported, such as .mu files.
#include <musa_runtime.h>

// The few names that such sources take from the vendor's adapter. Port a source to have them all.
#define cudaDeviceProp musaDeviceProp
#define cudaError_t musaError_t
#define cudaGetDevice musaGetDevice
#define cudaGetDeviceCount musaGetDeviceCount
#define cudaGetDeviceProperties musaGetDeviceProperties
#define cudaGetErrorString musaGetErrorString
#define cudaStream_t musaStream_t
#define cudaSuccess musaSuccess
