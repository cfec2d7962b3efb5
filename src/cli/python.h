/* The Python interpreter that this copy of torchada was installed into. */
#ifndef ADA_CLI_PYTHON_H
#define ADA_CLI_PYTHON_H

#include <limits.h>

/* The interpreter beside this program, as in a virtual environment; else "python3", for PATH to
 * find. The string is static. */
const char *ada_python_path(void);

/* Puts the folder of that interpreter first on PATH, so that `python`, `pip` and `torchrun` are
 * the ones that have torchada, even where the environment was never activated. Does nothing if the
 * folder is on PATH already. Returns 0, or -1 with errno set. */
int ada_python_expose(void);

/* The letters are those of _torchada_boot.probe(). */
typedef enum {
    ADA_HOST_MUSA = 'm',
    ADA_HOST_FORCED_OFF = 'f', /* by TORCHADA_PLATFORM */
    ADA_HOST_NO_MUSA = 'n',
} ada_host;

typedef struct {
    ada_host host;
    char package[PATH_MAX]; /* torchada's folder */
} ada_python_answer;

/* Asks that interpreter about itself. Prints its own errors, and returns an exit status. */
int ada_python_ask(ada_python_answer *answer);

#endif
