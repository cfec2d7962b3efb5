/* What the headers of an installed MUSA SDK name. */
#ifndef ADA_PORT_SDK_H
#define ADA_PORT_SDK_H

#include "base/buffer.h"
#include "torchada.h"

/* A zeroed one stands for no SDK. */
typedef struct {
    ada_buffer hashes; /* sorted: of the headers' paths, and of the words in their code */
} ada_sdk;

/* As ada_porter_use_sdk. */
ada_status ada_sdk_read(ada_sdk *self, const char *home);

/* Holds if there is an SDK, and it has no such name or header. */
bool ada_sdk_lacks(const ada_sdk *self, const char *name);

#endif
