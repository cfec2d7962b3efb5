/* Make rules as compilers write them, and the stamps that let a finished step be skipped. */
#ifndef ADA_DRIVER_DEPFILE_H
#define ADA_DRIVER_DEPFILE_H

#include "driver/words.h"
#include "torchada.h"

/* A zeroed one is empty. */
typedef struct {
    ada_buffer targets; /* as written */
    ada_words inputs;
    ada_words own, installed; /* the inputs that had the prefix, and the others */
} ada_depfile;

/* Reads the first rule. Inputs lose `prefix`, if they start with it. */
ada_status ada_depfile_read(ada_depfile *self, const char *path, const char *prefix);

/* `phony` adds an empty rule for each header, as -MP does. "-" is the standard output. */
ada_status ada_depfile_write(const ada_depfile *self, const char *path, bool phony);

void ada_depfile_free(ada_depfile *self);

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
