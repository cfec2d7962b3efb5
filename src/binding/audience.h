/* What the running Python code is told. A Python function decides for each module, once. */
#ifndef ADA_BINDING_AUDIENCE_H
#define ADA_BINDING_AUDIENCE_H

#include "audience/verdict.h"

/* These return 1 or 0, or -1 with an exception set. */

/* Whether a device's type and text say "cuda". */
int ada_py_caller_reads_cuda(void);

/* Whether what is being saved should name CUDA. */
int ada_py_caller_saves_as_cuda(void);

#endif
