/* The numbers that ported code sees: its toolkit's release, and its card's architecture. */
#ifndef ADA_PORT_NUMBERS_H
#define ADA_PORT_NUMBERS_H

#include "identity/identity.h"
#include "names/names.h"

typedef enum {
    ADA_ARCH_FIXED, /* mp_31, mp_22 and mp_21 are 900, 800 and 700; host code reads the card's own
                     */
    ADA_ARCH_POSED, /* kernels and host code both get the identity's capability */
    ADA_ARCH_OWN,   /* both get the card's own */
} ada_arch_numbers;

/* A zeroed one is that of `torchada port`, and of builds that know MUSA. */
typedef struct {
    ada_arch_numbers arch;
    bool posed_release; /* else the name table's 10.4, which keeps newer guards shut */
    ada_identity identities[ADA_POSE_COUNT];
} ada_numbers;

/* Makes all numbers the identity's. Returns NULL, or the fault of ada_identity_of. */
const char *ada_numbers_pose(ada_numbers *self);

/* What __CUDA_ARCH__ is on the cards of one row of the identity's table. */
int ada_numbers_arch(const ada_numbers *self, size_t row);

/* Writes an expression for __CUDA_ARCH__, given one for MUSA's own number. It is 0 if that is. */
enum { ADA_ARCH_EXPRESSION_LIMIT = 160 };
void ada_numbers_arch_expression(const ada_numbers *self, const char *musa,
                                 char text[ADA_ARCH_EXPRESSION_LIMIT]);

/* The value of a version macro. */
long ada_numbers_version(const ada_numbers *self, const ada_name *macro);

#endif
