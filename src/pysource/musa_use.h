/* Tells Python code that knows about MUSA from code that was written for CUDA alone. */
#ifndef ADA_PYSOURCE_MUSA_USE_H
#define ADA_PYSOURCE_MUSA_USE_H

#include <stdbool.h>
#include <stddef.h>

/* Comments, prose in strings, paths and words such as "musan" never count. */
typedef struct {
    /* It has a MUSA path: a name such as torch.musa, torch_musa or is_musa; the string
     * "torch_musa"; or hasattr(torch, "musa"). */
    bool has_path;
    /* It has the string "musa" or "musa:0", for any purpose. */
    bool has_string;
    /* It has that string, and may compare a device with it. */
    bool compares;
} ada_musa_use;

ada_musa_use ada_pysource_musa_use(const char *source, size_t length);

#endif
