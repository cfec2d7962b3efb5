/* The compiler's command for one try at a source. */
#ifndef ADA_DRIVER_COMMAND_H
#define ADA_DRIVER_COMMAND_H

#include "driver/compilation.h"

/* Makes the attempt's command afresh: as torch_musa gives it, but for the files that it names. */
void ada_command_make(ada_attempt *self);

#endif
