/* The records that let a finished step be skipped. */
#ifndef ADA_DRIVER_STAMP_H
#define ADA_DRIVER_STAMP_H

#include "base/words.h"
#include "torchada.h"

/* Continues `hash` over a command, and the size and time of the programs that it starts with. */
uint64_t ada_stamp_hash_command(uint64_t hash, const ada_words *command);

/* A stamp lies beside its output. It holds while the key, the output and the `own` files are
 * unchanged, and no `installed` file is missing or newer than the output. Those come by the
 * thousand, so writing a stamp notes only a sample, to see a new installation that has old times.
 */
bool ada_stamp_holds(const char *output, uint64_t key);
ada_status ada_stamp_write(const char *output, uint64_t key, const ada_words *own,
                           const ada_words *installed);

#endif
