/* Follows #if far enough to know the branches that no MUSA build compiles, so that what stands in
 * them is not held against a project. It never affects the ported text. */
#ifndef ADA_PORT_CONDITIONS_H
#define ADA_PORT_CONDITIONS_H

#include "base/buffer.h"
#include "port/lexer.h"
#include "port/numbers.h"

/* One with only its numbers is outside every #if. */
typedef struct {
    const ada_numbers *numbers;
    ada_buffer outer;
    uint8_t closed; /* the builds that skip the present branch, a bit for each */
    uint8_t entering;
    bool device_source; /* only the device compiler ever reads this file */
    bool no_own_macros; /* a project's macros count as undefined, and not as unknown */
} ada_conditions;

/* Call these at the start and at the end of every directive; `rest` is after its name. Between the
 * two, a conditional directive counts as part of the code around its #if. */
void ada_conditions_begin(ada_conditions *self, ada_token name, ada_lexer rest);
void ada_conditions_end(ada_conditions *self);

bool ada_conditions_closed(const ada_conditions *self);

/* How many #if are open. */
size_t ada_conditions_depth(const ada_conditions *self);

#endif
