#ifndef ADA_MCC_REWRITE_H
#define ADA_MCC_REWRITE_H

#include "base/buffer.h"

/* Turns preprocessed MUSA into C++ over sim/kernel.hpp, with every line where it was. What is
 * malformed is left for the compiler to refuse. Returns the number of kernels that it defines;
 * `out` fails if memory runs out. */
size_t ada_mcc_rewrite(const char *source, size_t length, ada_buffer *out);

#endif
