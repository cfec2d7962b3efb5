/* musaMemcpy and musaMemset, on any stream. */
#ifndef ADA_SIM_COPY_H
#define ADA_SIM_COPY_H

#include <musa_runtime_api.h>

musaError_t ada_sim_copy_and_wait(void *to, const void *from, size_t size, musaMemcpyKind kind,
                                  musaStream_t stream);
musaError_t ada_sim_fill_and_wait(void *pointer, int value, size_t size, musaStream_t stream);

#endif
