/* The torchada command: picks the subcommand. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", ada_cli_run, "run a program written for CUDA on MUSA"},
    {"check", ada_cli_check, "list what in a project will not work on MUSA"},
    {"port", ada_cli_port, "rewrite CUDA source as MUSA source"},
    {"map", ada_cli_map, "print the MUSA name for a CUDA name"},
    {"nvcc", ada_cli_nvcc, "compile CUDA source for MUSA, from nvcc's command line"},
    {"doctor", ada_cli_doctor, "print versions, devices and patches; check this machine"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static void print_help(FILE *out) {
    fputs("Example:\n"
          "  torchada run --sim train.py --epochs 3\n"
          "\n"
          "Usage: torchada COMMAND [ARGS...]\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n'torchada COMMAND --help' explains one; 'torchada --version' prints the version.\n",
          out);
}

/* A result that did not reach its reader, as on a full disk, is a failure. */
static int finish(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return status;
    }
    return ada_error(ADA_EXIT_FAILED, "cannot-write", "cannot write to standard output: %s",
                     strerror(errno));
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return ADA_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return ADA_EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("torchada " ADA_VERSION);
        return ADA_EXIT_OK;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            return finish(commands[i].run(argc - 1, argv + 1));
        }
    }
    return ada_error(ADA_EXIT_USAGE, "usage", "unknown command '%s'; see 'torchada --help'",
                     argv[1]);
}
