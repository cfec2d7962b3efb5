/* The subcommands. */
#ifndef ADA_CLI_H
#define ADA_CLI_H

#include "base/message.h"

/* A subcommand gets its own name as argv[0], and returns the exit status. */
int ada_cli_run(int argc, char **argv);
int ada_cli_port(int argc, char **argv);
int ada_cli_check(int argc, char **argv);
int ada_cli_map(int argc, char **argv);
int ada_cli_nvcc(int argc, char **argv);
int ada_cli_doctor(int argc, char **argv);

#endif
