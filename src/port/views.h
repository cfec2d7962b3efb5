/* FlashAttention and its many forks return a CuTe tensor that views a local variable. nvcc keeps
 * the variable alive once it has inlined the function; clang reuses its place. */
#ifndef ADA_PORT_VIEWS_H
#define ADA_PORT_VIEWS_H

#include "port/state.h"

/* For `return make_tensor(make_rmem_ptr<T>(&local), layout)`, which comes to return a copy.
 * It is called at `make_tensor`, and at a namespace before that which is about to be renamed. */
void ada_views_port(ada_pass *self, ada_token word);

#endif
