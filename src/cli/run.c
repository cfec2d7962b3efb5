/* torchada run: sets the variables that switch the adapter on, then becomes the program.
 *
 * The work happens in each Python process that inherits them, through torchada.pth. */
#include "cli/cli.h"
#include "cli/python.h"
#include "cli/usage_report.h"
#include "driver/environment.h"
#include "driver/words.h"
#include "identity/identity.h"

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
    "It finds our nvcc and nvidia-smi on PATH. The exit status is the program's.\n"
    "\n"
    "Options:\n"
    "  --sim            use the simulated card, which needs no GPU\n"
    "  --strict         on the simulated card, make races and stray accesses errors\n"
    "  --as-cuda LIST   packages, divided by commas, that are told \"this is CUDA\" although they\n"
    "                   know MUSA. -NAME tells one the truth, and 'none' tells everyone the truth\n"
    "  --report[=FILE]  at the end, say which cards were used, who was told what, and what fell\n"
    "                   back or did nothing: on stderr, or in FILE, as JSON if it ends in .json\n";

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
        bool done = ada_environment_expose_toolkit(answer.package) &&
                    ada_environment_watch_other_pythons(answer.package);
        return done ? ADA_EXIT_OK : ada_cli_cannot_set();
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

typedef struct {
    bool sim, strict, report, help;
    const char *as_cuda, *report_file;
    char **program;
} options;

static int read_options(options *self, char **words) {
    while (*words && **words == '-' && strncmp(*words, "-m", 2) != 0 && !self->help) {
        const char *option = *words++;
        if (strcmp(option, "--") == 0) {
            break;
        }
        if (ada_word_in(option, "--help -h")) {
            self->help = true;
        } else if (strcmp(option, "--sim") == 0) {
            self->sim = true;
        } else if (strcmp(option, "--strict") == 0) {
            self->strict = true;
        } else if (strcmp(option, "--as-cuda") == 0) {
            self->as_cuda = *words ? *words++ : "";
        } else if (ada_after(option, "--as-cuda=")) {
            self->as_cuda = ada_after(option, "--as-cuda=");
        } else if (strcmp(option, "--report") == 0 || ada_after(option, "--report=")) {
            self->report = true;
            self->report_file = ada_after(option, "--report=");
        } else {
            return ada_cli_error(ADA_EXIT_USAGE, "usage",
                                 "unknown option '%s'; see 'torchada run --help'", option);
        }
    }
    self->program = words;
    return ADA_EXIT_OK;
}

static int check_options(const options *self) {
    ada_identity identity;
    const char *fault = ada_identity_of((ada_number){0}, &identity);
    if (self->as_cuda && !is_package_list(self->as_cuda)) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage",
                             "--as-cuda takes package names separated by commas, or 'none'; "
                             "got '%s'",
                             self->as_cuda);
    }
    if (!self->program[0] || (strcmp(self->program[0], "-m") == 0 && !self->program[1])) {
        fault = "nothing to run: name a script, -m MODULE or a command";
    } else if (self->strict && !self->sim && !ada_wants_simulator()) {
        fault = "--strict is a check of the simulated card; pass --sim too";
    } else if (self->report_file && !*self->report_file) {
        fault = "--report= needs the name of a file";
    }
    return fault ? ada_cli_error(ADA_EXIT_USAGE, "usage", "%s", fault) : ADA_EXIT_OK;
}

static bool set_variables(const options *self) {
    return setenv("TORCHADA_RUN", "1", 1) == 0 &&
           (!self->sim || setenv("TORCHADA_SIM", "1", 1) == 0) &&
           (!self->strict || setenv("TORCHADA_SIM_STRICT", "1", 1) == 0) &&
           (!self->as_cuda || setenv("TORCHADA_AS_CUDA", self->as_cuda, 1) == 0) &&
           ada_python_expose() == 0;
}

int ada_cli_run(int argc, char **argv) {
    (void)argc;
    options given = {0};
    int status = read_options(&given, argv + 1);
    if (given.help) {
        fputs(help, stdout);
        return ADA_EXIT_OK;
    }
    status = status ? status : check_options(&given);
    if (status == ADA_EXIT_OK) {
        status = set_variables(&given) ? prepare_host() : ada_cli_cannot_set();
    }
    if (status != ADA_EXIT_OK) {
        return status;
    }
    return given.report ? ada_cli_run_and_report(become, given.program, given.report_file)
                        : become(given.program);
}
