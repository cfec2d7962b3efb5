/* torchada doctor: what it reports lives in a Python process, so it hands over to one. */
#include "cli/cli.h"
#include "cli/python.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Example:\n"
    "  torchada doctor --selftest\n"
    "\n"
    "Usage: torchada doctor [--sim] [--json] [--selftest]\n"
    "\n"
    "Prints versions, devices, and every patch with its state. The exit status is 1 if the\n"
    "adapter cannot start or a check fails.\n"
    "\n"
    "Options:\n"
    "  --selftest  also run the conformance checks on this machine's MUSA device\n"
    "  --json      print the report as JSON\n"
    "  --sim       use the simulated card\n";

int ada_cli_doctor(int argc, char **argv) {
    char *command[6] = {(char *)ada_python_path(), "-m", "_torchada_doctor", "", ""};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(help, stdout);
            return ADA_EXIT_OK;
        }
        if (strcmp(argv[i], "--json") == 0) {
            command[3] = argv[i];
        } else if (strcmp(argv[i], "--selftest") == 0) {
            command[4] = argv[i];
        } else if (strcmp(argv[i], "--sim") == 0) {
            setenv("TORCHADA_SIM", "1", 1);
        } else {
            return ada_cli_error(ADA_EXIT_USAGE, "usage",
                                 "unknown option '%s'; see 'torchada doctor --help'", argv[i]);
        }
    }
    execvp(command[0], command);
    return ada_cli_error(ADA_EXIT_FAILED, "no-python", "cannot run %s: %s", command[0],
                         strerror(errno));
}
