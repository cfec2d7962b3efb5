/* A source with kernels is compiled twice: as it is, and with a call before each access to memory.
 * One object holds both forms, so a program built once can run with the strict checks or without,
 * and pays nothing for them when they are off. */
#ifndef ADA_MCC_FORMS_H
#define ADA_MCC_FORMS_H

#include "base/buffer.h"

/* Joins the assembly of the two. The checked form gets private names and shares the plain form's
 * variables; the plain form's kernels get to know its kernels. Returns false if memory runs out. */
bool ada_mcc_join_forms(const ada_buffer *plain, const ada_buffer *checked, ada_buffer *out);

#endif
