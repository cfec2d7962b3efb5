/* What the subcommands share: exit statuses and messages. */
#ifndef ADA_CLI_H
#define ADA_CLI_H

enum {
    ADA_EXIT_OK = 0,
    ADA_EXIT_FAILED = 1, /* findings, or a job that failed */
    ADA_EXIT_USAGE = 2,  /* a wrong call */
};

/* Prints "torchada: error: TEXT [ID]" to stderr and returns `status`. */
int ada_cli_error(int status, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reports, from errno, that the environment could not be changed. */
int ada_cli_cannot_set(void);

/* A subcommand gets its own name as argv[0], and returns the exit status. */
int ada_cli_run(int argc, char **argv);
int ada_cli_port(int argc, char **argv);
int ada_cli_check(int argc, char **argv);
int ada_cli_map(int argc, char **argv);
int ada_cli_nvcc(int argc, char **argv);
int ada_cli_doctor(int argc, char **argv);

#endif
