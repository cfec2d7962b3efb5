/* Handlers for calls that need more than another name. */
#ifndef ADA_PORT_CALLS_H
#define ADA_PORT_CALLS_H

#include "port/state.h"

void ada_calls_dependent_launch(ada_pass *self, ada_token word);

/* For torch's functions that describe a card: see include/torchada/cuda/torch.h. */
void ada_calls_pose_torch(ada_pass *self, ada_token word);

/* For torch's functions that mean CUDA without saying so, or that torch_musa leaves undefined. */
void ada_calls_autocast(ada_pass *self, ada_token word);
void ada_calls_frontend(ada_pass *self, ada_token word);

/* A program has no Python to start torch's backend: see include/torchada/cuda/torch_backend.h. */
void ada_calls_main(ada_pass *self, ada_token word);

/* For functions whose parameters changed in CUDA 12 or 13. MUSA has the newer form, if at all,
 * under another name. */
void ada_calls_newer_form(ada_pass *self, ada_token word);
void ada_calls_newer_type(ada_pass *self, ada_token word);

/* dlopen and dlsym take names of CUDA's, which only the running program can change. */
void ada_calls_loader(ada_pass *self, ada_token word);

/* `curand` is a name of the API only where it is called. */
void ada_calls_curand(ada_pass *self, ada_token word);

void ada_calls_warp_mask(ada_pass *self, ada_token word);

/* CUB's DeviceSegmentedSort, which a build supplies. */
void ada_calls_segmented_sort(ada_pass *self, ada_token word);

#endif
