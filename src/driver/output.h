/* Makes a step's output appear whole or not at all. */
#ifndef ADA_DRIVER_OUTPUT_H
#define ADA_DRIVER_OUTPUT_H

#include "driver/request.h"
#include "driver/shadow.h"

/* The path that a command must write to, so that ada_output_finish can make `output` of it. */
const char *ada_output_draft(const ada_request *request, ada_shadow *shadow, const char *output);

/* These print their errors, and return an exit status. */
int ada_output_finish(const char *draft, const char *output);
int ada_output_check(ada_status status, const char *path);

#endif
