/* What libmusa_python gives the inline classes of torch_musa's headers. core.h has the contracts.
 */
#ifndef ADA_SIM_EXPORTS_H
#define ADA_SIM_EXPORTS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

musaError_t ada_sim_pool_begin(int device, ada_core_pool_id id,
                               bool (*wants)(musaStream_t stream, void *context), void *context);
musaError_t ada_sim_pool_end(int device, ada_core_pool_id id);
musaError_t ada_sim_pool_release(int device, ada_core_pool_id id);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
