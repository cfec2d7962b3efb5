/* In relocatable code, clang 14 renames a static variable of the device once host code uses it. A
 * kernel that came before that use keeps the old name, and does not link. */
#ifndef ADA_PORT_STATICS_H
#define ADA_PORT_STATICS_H

#include "port/state.h"

/* Has host code use each such variable just after its declaration. */
void ada_statics_port(ada_pass *self);

#endif
