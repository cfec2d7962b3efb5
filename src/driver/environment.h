/* Start-up: points a process, and what it starts, at the toolkit in torchada's Python package. */
#ifndef ADA_DRIVER_ENVIRONMENT_H
#define ADA_DRIVER_ENVIRONMENT_H

#include <stdbool.h>

/* Takes the value of a variable, or NULL. */
bool ada_switch_is_on(const char *value);

/* Holds if TORCHADA_SIM asks for the simulated card. */
bool ada_wants_simulator(void);

/* These take the package's folder, and return false with errno set if they fail. */

/* Makes the simulator's SDK the MUSA_HOME, if it is asked for. */
bool ada_environment_choose_sdk(const char *package);

/* Does that, and makes builds that look for nvcc, the CUDA toolkit or its libraries find ours. */
bool ada_environment_expose_toolkit(const char *package);

/* Makes a Python that has no torchada say so when it imports torch. */
bool ada_environment_watch_other_pythons(const char *package);

#endif
