/* The PTX instructions that have a translation into C++. */
#ifndef ADA_PORT_IDIOMS_H
#define ADA_PORT_IDIOMS_H

#include "base/buffer.h"

enum { ADA_OPERAND_LIMIT = 6 };

/* One operand of an asm statement, as in "=r"(x). */
typedef struct {
    char direction; /* '=', '+', or 0 for an input */
    char letter;    /* of the constraint */
    bool repeatable;
    const char *code; /* the expression, ported, on one line and in its parentheses */
} ada_operand;

/* Adds to `out` one C++ expression that does what the PTX does. Returns false, having added
 * nothing, unless the PTX is a single instruction that it knows. */
bool ada_idioms_translate(const char *ptx, const ada_operand *operands, size_t count,
                          ada_buffer *out);

#endif
