#ifndef ADA_CLI_NVCC_H
#define ADA_CLI_NVCC_H

#include <stdbool.h>

/* Asks Python where torchada's package is, and calls one of driver/environment.h's functions with
 * that folder. Prints its own errors, and returns an exit status. */
int ada_cli_use_package(bool (*use)(const char *package));

#endif
