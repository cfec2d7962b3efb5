/* What libmusa_kernels gives the inline functions of MUSAContextLight.h. As with the real one, a
 * program that calls those and does not link it fails to link. */
#ifndef ADA_SIM_CONTEXT_H
#define ADA_SIM_CONTEXT_H

#include <musa_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The properties last as long as the process. */
__attribute__((visibility("default"))) musaError_t
ada_sim_kernels_properties(musaDeviceProp **properties, int device);

#ifdef __cplusplus
}
#endif

#endif
