/* torchada run: sets the variables that switch the adapter on, then becomes the program.
 *
 * The work happens in each Python process that inherits them, through torchada.pth. */
#include "cli/cli.h"
#include "cli/python.h"
#include "driver/environment.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Example:\n"
    "  torchada run train.py --epochs 3\n"
    "  torchada run --sim torchrun --nproc-per-node 2 train.py\n"
    "\n"
    "Usage: torchada run [OPTIONS] (SCRIPT.py | -m MODULE | COMMAND) [ARGS...]\n"
    "\n"
    "Runs a program with the adapter on, in it and in every Python process that it starts.\n"
    "Builds that it starts find 'torchada nvcc' as nvcc. The exit status is the program's.\n"
    "\n"
    "Options:\n"
    "  --sim           use the simulated card, which needs no GPU\n"
    "  --strict        on the simulated card, make races and stray accesses errors\n"
    "  --as-cuda LIST  installed packages that are told \"this is CUDA\", as your own code is,\n"
    "                  separated by commas; 'none' tells nobody, your own code included\n";

/* What a shell would return for a program that is missing, or that cannot be run. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Holds for names of packages, separated by commas. */
static bool is_package_list(const char *list) {
    bool in_name = false;
    for (const char *c = list; *c; c++) {
        if (*c == ',' && in_name) {
            in_name = false;
        } else if (isalnum((unsigned char)*c) || (unsigned char)*c > 127 || strchr("_-.", *c)) {
            in_name = true;
        } else if (*c != ' ') {
            return false;
        }
    }
    return in_name;
}

static bool has_nvidia_driver(void) {
    return access("/dev/nvidiactl", F_OK) == 0 ||
           access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

/* Refuses to start a program that would fall back to the CPU without a word. On a MUSA host, and
 * no other, our nvcc takes the place of NVIDIA's. */
static int prepare_host(void) {
    ada_python_answer answer;
    int status = ada_python_ask(&answer);
    if (status) {
        return status;
    }
    if (answer.host == ADA_HOST_MUSA) {
        return ada_environment_expose_toolkit(answer.package) ? ADA_EXIT_OK : ada_cli_cannot_set();
    }
    if (answer.host == ADA_HOST_FORCED_OFF || has_nvidia_driver()) {
        return ADA_EXIT_OK;
    }
    return ada_cli_error(ADA_EXIT_FAILED, "no-device",
                         "%s has no torch_musa, and this machine has no NVIDIA driver; "
                         "to use the simulated card, pass --sim",
                         ada_python_path());
}

static bool is_script(const char *word) {
    const char *dot = strrchr(word, '.');
    return dot && strcmp(dot, ".py") == 0;
}

/* Replaces this process with `program`, whose array has a free slot before it. */
static int become(char **program) {
    if (is_script(program[0]) || strncmp(program[0], "-m", 2) == 0) {
        *--program = (char *)ada_python_path();
    }
    execvp(program[0], program);
    return ada_cli_error(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot-run",
                         "cannot run '%s': %s", program[0], strerror(errno));
}

int ada_cli_run(int argc, char **argv) {
    bool sim = false;
    bool strict = false;
    const char *as_cuda = NULL;
    int next = 1;
    while (next < argc && argv[next][0] == '-' && strncmp(argv[next], "-m", 2) != 0) {
        const char *option = argv[next++];
        if (strcmp(option, "--") == 0) {
            break;
        }
        if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
            fputs(help, stdout);
            return ADA_EXIT_OK;
        }
        if (strcmp(option, "--sim") == 0) {
            sim = true;
        } else if (strcmp(option, "--strict") == 0) {
            strict = true;
        } else if (strcmp(option, "--as-cuda") == 0) {
            as_cuda = next < argc ? argv[next++] : "";
        } else if (strncmp(option, "--as-cuda=", strlen("--as-cuda=")) == 0) {
            as_cuda = option + strlen("--as-cuda=");
        } else {
            return ada_cli_error(ADA_EXIT_USAGE, "usage",
                                 "unknown option '%s'; see 'torchada run --help'", option);
        }
    }
    if (as_cuda && !is_package_list(as_cuda)) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage",
                             "--as-cuda takes package names separated by commas, or 'none'; "
                             "got '%s'",
                             as_cuda);
    }
    if (next == argc || (strcmp(argv[next], "-m") == 0 && next + 1 == argc)) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage",
                             "nothing to run: name a script, -m MODULE or a command");
    }
    if (strict && !sim && !ada_wants_simulator()) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage",
                             "--strict is a check of the simulated card; pass --sim too");
    }
    if (setenv("TORCHADA_RUN", "1", 1) != 0 || (sim && setenv("TORCHADA_SIM", "1", 1) != 0) ||
        (strict && setenv("TORCHADA_SIM_STRICT", "1", 1) != 0) ||
        (as_cuda && setenv("TORCHADA_AS_CUDA", as_cuda, 1) != 0) || ada_python_expose() != 0) {
        return ada_cli_cannot_set();
    }
    int status = prepare_host();
    return status == ADA_EXIT_OK ? become(argv + next) : status;
}
