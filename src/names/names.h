/* The table of CUDA's names and headers, and what each is on MUSA. */
#ifndef ADA_NAMES_NAMES_H
#define ADA_NAMES_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    ADA_NAME_PLAIN,
    ADA_NAME_SCOPED,  /* PyTorch's, but a project may have the same name */
    ADA_NAME_VERSION, /* a macro that becomes a fixed number */
    ADA_NAME_MISSING,
    ADA_NAME_HEADER, /* one that ends in a slash stands for every header below it */
    ADA_NAME_MISSING_HEADER,
} ada_name_kind;

typedef enum {
    ADA_LIB_RUNTIME,
    ADA_LIB_DRIVER,
    ADA_LIB_FLOATS,
    ADA_LIB_CUBLAS,
    ADA_LIB_CURAND,
    ADA_LIB_CUFFT,
    ADA_LIB_CUSPARSE,
    ADA_LIB_CUSOLVER,
    ADA_LIB_CUDNN,
    ADA_LIB_NCCL,
    ADA_LIB_NVRTC,
    ADA_LIB_NVTX,
    ADA_LIB_NVJPEG,
    ADA_LIB_NVML,
    /* Those from here on do not come with the toolkit's headers, or not as plain declarations. */
    ADA_LIB_THRUST,
    ADA_LIB_CUTLASS,
    ADA_LIB_TORCH,
    ADA_LIB_OTHER,
} ada_library;

typedef struct {
    uint32_t text; /* an offset, so that the table needs no relocation when a process starts */
    uint8_t length;
    uint8_t kind;
    uint8_t library;
    uint8_t reason;
} ada_name;

/* Sorted by CUDA name. */
extern const ada_name ada_names[];
extern const size_t ada_name_count;

/* The longest name, with room to spare. */
enum { ADA_NAME_LIMIT = 160 };

/* An entry of any kind with exactly this name, or NULL. */
const ada_name *ada_names_find(const char *text, size_t length);

/* The entry of this header, or of a folder that holds it; or NULL. */
const ada_name *ada_names_find_header(const char *path, size_t length);

/* Holds if a longer name starts with this text. */
bool ada_names_continue(const char *text, size_t length);

const char *ada_name_cuda(const ada_name *self);

/* The MUSA name; the number for a version macro; "" for what is missing. */
const char *ada_name_musa(const ada_name *self);

bool ada_name_is_of_tensor_maps(const ada_name *self);

/* For a version macro, the MUSA macro that is defined in the same cases. */
const char *ada_name_defined_as(const ada_name *self);

/* Why there is no MUSA name, as the rest of a sentence that starts with the name; or NULL. */
const char *ada_name_reason(const ada_name *self);

static inline bool ada_name_is_header(const ada_name *self) {
    return self->kind >= ADA_NAME_HEADER;
}

/* Continues `hash` over the whole table. */
uint64_t ada_names_hash(uint64_t hash);

#endif
