#ifndef ADA_AUDIENCE_NVIDIA_BINARY_H
#define ADA_AUDIENCE_NVIDIA_BINARY_H

#include <stdbool.h>

/* Holds for a 64-bit ELF file that has NVIDIA's device code, or needs one of CUDA's libraries. */
bool ada_is_nvidia_binary(const char *path);

#endif
