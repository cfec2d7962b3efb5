/* Finds the MUSA SDK, the compilers and the target. What fails says why, and returns a status. */
#ifndef ADA_DRIVER_TOOLCHAIN_H
#define ADA_DRIVER_TOOLCHAIN_H

#include "driver/request.h"
#include "driver/shadow.h"

/* As torch_musa looks for it: MUSA_HOME, MUSA_PATH, mcc on PATH, /usr/local/musa. NULL if there is
 * none. The text is static. */
const char *ada_musa_home(void);

/* The SDK's folder of libraries, in `pool`; or NULL. */
const char *ada_musa_libraries(ada_words *pool);

int ada_toolchain_add_mcc(ada_words *command);
void ada_toolchain_add_host(const ada_request *request, ada_words *command);

/* Adds each target, such as "mp_31": from MTGPU_TARGET, else TORCH_MUSA_ARCH_LIST, else the card.
 */
int ada_toolchain_targets(ada_words *targets);

/* Adds the target of each kind of card that musaInfo lists. */
void ada_toolchain_ask_cards(ada_words *targets);

/* Adds an --offload-arch for each of them, unless the command line names a target. */
int ada_toolchain_add_targets(const ada_request *request, ada_words *command);

/* Runs a command, after showing it under --verbose. Under --dryrun it is only shown. */
int ada_toolchain_run(const ada_request *request, ada_shadow *shadow, const ada_words *command);

#endif
