/* What torch_musa adds to a build that found torch by itself, as CMake's find_package(Torch) does.
 *
 * Only Python can say, so its answer is kept in the cache. */
#ifndef ADA_DRIVER_TORCH_H
#define ADA_DRIVER_TORCH_H

#include "driver/request.h"

/* Adds -I, -D, -L and -l options, each as one word, under `torchada run`. If there is no answer it
 * warns: the build may not need one. */
void ada_torch_options(const ada_request *request, ada_words *options);

/* Holds if the command links one of torch's libraries. */
bool ada_torch_is_linked(const ada_request *request);

#endif
