/* Which of MUSA's architectures a build is for. */
#ifndef ADA_DRIVER_TARGETS_H
#define ADA_DRIVER_TARGETS_H

#include "base/words.h"

typedef struct {
    ada_words names;   /* such as "mp_31" */
    ada_buffer remark; /* if not empty: why the choice failed, or else why it is a guess */
} ada_targets;

/* Takes MTGPU_TARGET, else TORCH_MUSA_ARCH_LIST, else the cards that the SDK's musaInfo lists.
 * `home` may be NULL. Prints nothing. Call ada_targets_free in any case. */
bool ada_targets_choose(ada_targets *self, const char *home);
void ada_targets_free(ada_targets *self);

/* Adds the target of each kind of card that musaInfo lists. */
void ada_targets_ask_cards(ada_words *targets, const char *home);

#endif
