/* How a source is ported: with which numbers, and which to try next if it does not compile. */
#ifndef ADA_DRIVER_RECIPE_H
#define ADA_DRIVER_RECIPE_H

#include "driver/request.h"
#include "port/state.h"

typedef struct {
    ada_port_mode mode;
    bool plain_macros; /* -D and -U stay as they are */
} ada_recipe;

/* Holds if the options name one of MUSA's targets, in either vendor's way. */
bool ada_recipe_options_know_musa(const ada_flags *flags);

/* The numbers for a build with these options. Prints its errors, and returns an exit status. */
int ada_recipe_choose(ada_recipe *self, const ada_request *request);

/* The same, but with the release that keeps newer guards shut. */
ada_recipe ada_recipe_with_old_release(const ada_recipe *self);

/* All of `torchada port`'s numbers, and plain macros. */
ada_recipe ada_recipe_plainest(const ada_recipe *self);

#define ADA_PER_THREAD_MACRO "CUDA_API_PER_THREAD_DEFAULT_STREAM"

#endif
