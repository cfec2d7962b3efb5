/* What the files of libmusart share. All work is done by the time a call returns. */
#ifndef ADA_SIM_RUNTIME_H
#define ADA_SIM_RUNTIME_H

#include <musa_runtime_api.h>

#include <stdbool.h>

enum { ADA_SIM_MAX_DEVICES = 16 };

/* The machine, read from the environment at the first call. */
typedef struct {
    int device_count; /* the visible ones */
    size_t capacity;  /* of each */
    char fault[192];  /* why the runtime cannot work, or empty */
} ada_sim_machine;

const ada_sim_machine *ada_sim_machine_get(void);

/* Reads a machine from the values of TORCHADA_SIM_DEVICES, TORCHADA_SIM_MEMORY and
 * MUSA_VISIBLE_DEVICES; NULL stands for one that is unset. */
ada_sim_machine ada_sim_machine_parse(const char *devices, const char *memory, const char *visible);

/* Notes a failure as this thread's last error, and returns it. */
musaError_t ada_sim_result(musaError_t error);

/* The error of a kernel that trapped or deadlocked. As on a card, every later call returns it. */
musaError_t ada_sim_kernel_fault(void);

/* Whether there is a device to work with. */
musaError_t ada_sim_ready(void);

/* Returns from the calling API function if `call` fails. */
#define ADA_SIM_TRY(call)                  \
    do {                                   \
        musaError_t error_ = (call);       \
        if (error_ != musaSuccess) {       \
            return ada_sim_result(error_); \
        }                                  \
    } while (0)

#define ADA_SIM_REQUIRE(condition, error) ADA_SIM_TRY((condition) ? musaSuccess : (error))

/* Starts an API function: the runtime is ready, and the arguments are `valid`. */
#define ADA_SIM_ENTER(valid)                           \
    do {                                               \
        ADA_SIM_TRY(ada_sim_ready());                  \
        ADA_SIM_REQUIRE(valid, musaErrorInvalidValue); \
    } while (0)

int ada_sim_current_device(void);

/* The objects that the runtime has handed out, so that a stale handle is an error, not a crash. */
typedef enum {
    ADA_SIM_STREAM,
    ADA_SIM_EVENT,
    ADA_SIM_GRAPH,
    ADA_SIM_GRAPH_EXEC,
    ADA_SIM_HANDLE_KINDS
} ada_sim_handle_kind;

/* A zeroed object of that kind, or NULL when memory runs out. */
void *ada_sim_handle_new(ada_sim_handle_kind kind, size_t size);
/* Each returns musaErrorInvalidResourceHandle unless the handle is live. */
musaError_t ada_sim_handle_check(ada_sim_handle_kind kind, const void *handle);
musaError_t ada_sim_handle_delete(ada_sim_handle_kind kind, void *handle);

/* Checks a stream and, unless `device` is NULL, gives its device. */
musaError_t ada_sim_stream_check(musaStream_t stream, int *device);

/* Whether `size` bytes at `pointer` can be device memory, and whether they can be host memory.
 * A range that runs off the end of an allocation is neither. */
void ada_sim_range_classify(const void *pointer, size_t size, bool *on_device, bool *on_host);

#endif
