/* The Python interpreter that this copy of torchada was installed into. */
#ifndef ADA_CLI_PYTHON_H
#define ADA_CLI_PYTHON_H

/* The interpreter beside this program, as in a virtual environment; else "python3", for PATH to
 * find. The string is static. */
const char *ada_python_path(void);

/* Puts the folder of that interpreter first on PATH, so that `python`, `pip` and `torchrun` are
 * the ones that have torchada, even where the environment was never activated. Does nothing if the
 * folder is on PATH already. Returns 0, or -1 with errno set. */
int ada_python_expose(void);

/* Runs `code` in that interpreter, silently, and returns its exit status; or -1 with errno set if
 * it could not be started or was killed. */
int ada_python_ask(const char *code);

#endif
