/* Finds what will not work on MUSA, or only under `torchada run`, in Python source. */
#ifndef ADA_CHECK_PYTHON_H
#define ADA_CHECK_PYTHON_H

#include "base/findings.h"

/* Any bytes are accepted. `findings` must be empty. */
void ada_check_python(const char *source, size_t length, ada_findings *findings);

#endif
