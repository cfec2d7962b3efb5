/* The value of PYTORCH_CUDA_ALLOC_CONF, as torch_musa's allocator takes it. */
#ifndef ADA_IDENTITY_ALLOCATOR_SETTINGS_H
#define ADA_IDENTITY_ALLOCATOR_SETTINGS_H

#include "base/buffer.h"
#include "identity/identity.h"

/* Adds the settings to `out`, with MUSA's spelling of their keys. Those that the release `torch`
 * lacks go to `left_out` instead, each with a NUL. A key that no release of CUDA's has either is
 * passed on, for torch_musa to refuse. */
void ada_allocator_settings_translate(const char *settings, ada_number torch, ada_buffer *out,
                                      ada_buffer *left_out);

#endif
