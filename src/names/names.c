#include "names/names.h"

#include "base/buffer.h"
#include "base/text.h"
#include "torchada.h"

enum {
    NONE,
    TENSOR_MAP,
    CLUSTER,
    SMALL_FLOAT,
    DEPENDENT_LAUNCH,
    ARCHITECTURE,
    NVML,
    NVIDIA_CODE,
    UNCOVERED
};

static const char *const reasons[] = {
    [TENSOR_MAP] = "has no MUSA counterpart: tensor maps (TMA) are NVIDIA hardware",
    [CLUSTER] = "has no MUSA counterpart: set the cluster's size at the launch",
    [SMALL_FLOAT] = "has no MUSA counterpart: the 6-bit and E8M0 floats are NVIDIA's",
    [DEPENDENT_LAUNCH] = "has no MUSA counterpart: kernels in a stream do not overlap",
    [ARCHITECTURE] = "has no MUSA counterpart: it describes one of NVIDIA's architectures",
    [NVML] = "has no MUSA counterpart: NVML manages NVIDIA's cards only",
    [NVIDIA_CODE] = "has no MUSA counterpart: mtrtc gives its code through mtrtcGetFatBin",
    [UNCOVERED] = "belongs to an NVIDIA library that torchada has no names for",
};

#define NAME(library, cuda, musa) ROW(PLAIN, library, NONE, cuda, musa)
#define SCOPED(library, cuda, musa) ROW(SCOPED, library, NONE, cuda, musa)
#define HEADER(library, cuda, musa) ROW(HEADER, library, NONE, cuda, musa)
#define VERSION(library, cuda, value, macro) ROW(VERSION, library, NONE, cuda, value "\0" macro)
#define MISSING_NAME(library, cuda, reason) ROW(MISSING, library, reason, cuda, "")
#define MISSING_HEADER(library, cuda, reason) ROW(MISSING_HEADER, library, reason, cuda, "")

/* All the text is one struct with a member for each line of table.def, which gives the compiler a
 * way to work out offsets. */
#define PASTE(a, b) a##b
#define MEMBER(line) PASTE(line_, line)

#define ROW(kind, library, reason, cuda, musa) char MEMBER(__LINE__)[sizeof(cuda "\0" musa)];
struct texts {
#include "names/table.def"
};
#undef ROW

#define ROW(kind, library, reason, cuda, musa) cuda "\0" musa,
static const struct texts texts = {
#include "names/table.def"
};
#undef ROW

#define ROW(kind, library, reason, cuda, musa)                                    \
    {offsetof(struct texts, MEMBER(__LINE__)), sizeof(cuda) - 1, ADA_NAME_##kind, \
     ADA_LIB_##library, reason},
const ada_name ada_names[] = {
#include "names/table.def"
};

const size_t ada_name_count = ADA_COUNT(ada_names);

const char *ada_name_cuda(const ada_name *self) {
    return (const char *)&texts + self->text;
}

const char *ada_name_musa(const ada_name *self) {
    return ada_name_cuda(self) + self->length + 1;
}

const char *ada_name_defined_as(const ada_name *self) {
    return strchr(ada_name_musa(self), '\0') + 1;
}

const char *ada_name_reason(const ada_name *self) {
    return reasons[self->reason];
}

bool ada_name_is_of_tensor_maps(const ada_name *self) {
    return self->reason == TENSOR_MAP;
}

/* The first entry that sorts after the text, which may be the end of the table. */
static const ada_name *first_after(const char *text, size_t length) {
    size_t low = 0;
    for (size_t high = ada_name_count; low < high;) {
        size_t middle = (low + high) / 2;
        const ada_name *name = &ada_names[middle];
        if (ada_text_compare(ada_name_cuda(name), name->length, text, length) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return ada_names + low;
}

const ada_name *ada_names_find(const char *text, size_t length) {
    const ada_name *after = first_after(text, length);
    bool found = after > ada_names && after[-1].length == length &&
                 memcmp(ada_name_cuda(after - 1), text, length) == 0;
    return found ? after - 1 : NULL;
}

const ada_name *ada_names_find_header(const char *path, size_t length) {
    const ada_name *name = ada_names_find(path, length);
    for (size_t i = 0; !name && i < length && i < ADA_NAME_LIMIT; i++) {
        if (path[i] == '/') {
            name = ada_names_find(path, i + 1);
        }
    }
    return name && ada_name_is_header(name) ? name : NULL;
}

bool ada_names_continue(const char *text, size_t length) {
    const ada_name *after = first_after(text, length);
    return after < ada_names + ada_name_count && after->length > length &&
           memcmp(ada_name_cuda(after), text, length) == 0;
}

uint64_t ada_names_hash(uint64_t hash) {
    return ada_hash(ada_hash(hash, &texts, sizeof texts), ada_names, sizeof ada_names);
}

const char *ada_map_name(const char *name) {
    const ada_name *found = ada_names_find(name, strlen(name));
    return found && found->kind != ADA_NAME_VERSION && !found->reason ? ada_name_musa(found) : NULL;
}
