/* Streams as programs see them: by handle, and captured or not. */
#ifndef ADA_SIM_STREAM_H
#define ADA_SIM_STREAM_H

#include "exec/queue.h"

/* Each returns musaErrorInvalidResourceHandle for a stream that does not exist. */

/* Takes over the command's work, even if it fails. */
musaError_t ada_sim_stream_submit(musaStream_t stream, const ada_sim_command *command);

/* The host waits for the stream, or for the current device, on behalf of `name`. */
musaError_t ada_sim_stream_wait(musaStream_t stream, const char *name);
musaError_t ada_sim_device_wait(const char *name);

#endif
