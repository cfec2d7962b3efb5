/* Puts a step's outputs in their places, whole. */
#ifndef ADA_DRIVER_PUBLISH_H
#define ADA_DRIVER_PUBLISH_H

#include "base/buffer.h"
#include "torchada.h"

/* Holds unless `path` is "-", a device or a link, like /dev/stdout. Those are written through. */
bool ada_is_replaceable(const char *path);

/* Moves a finished file to `path`, where nobody sees half of it. */
ada_status ada_publish(const char *finished, const char *path);

/* The same for text, which it frees. What is not replaceable is written through. */
ada_status ada_publish_text(const char *path, ada_buffer *text);

#endif
