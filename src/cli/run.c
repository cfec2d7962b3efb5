/* torchada run: sets the variables that switch the adapter on, then becomes the program.
 *
 * The work happens in each Python process that inherits them, through torchada.pth. */
#include "base/file.h"
#include "base/words.h"
#include "check/pyproject.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/python.h"
#include "cli/usage_report.h"
#include "driver/environment.h"
#include "identity/identity.h"
#include "install/plan.h"
#include "monitor/visible.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Example:\n"
    "  torchada run pip install -r requirements.txt\n"
    "  torchada run train.py --epochs 3\n"
    "  torchada run --sim torchrun --nproc-per-node 2 train.py\n"
    "\n"
    "Usage: torchada run [OPTIONS] (SCRIPT.py | -m MODULE | COMMAND) [ARGS...]\n"
    "\n"
    "Runs a program with the adapter on, in it and in every Python process that it starts.\n"
    "It finds our nvcc and nvidia-smi on PATH, and pip and uv leave the MUSA stack as it is.\n"
    "The exit status is the program's.\n"
    "\n"
    "Options:\n"
    "  --sim            use the simulated card, which needs no GPU\n"
    "  --strict         on the simulated card, make races and stray accesses errors\n"
    "  --as-cuda LIST   packages, divided by commas, for which torch.cuda.is_available() is True\n"
    "                   in any case. -NAME makes it False for one, and 'none' for all\n"
    "  --replace-stack  pip and uv install what is asked for, even another torch\n"
    "  --report[=FILE]  at the end, list the cards that were used, the GPU that code saw, and\n"
    "                   what fell back or did nothing: on stderr, or in FILE (JSON if FILE.json)\n"
    "  --verify[=DIR]   repeat a sample of the operators on the CPU, and name those that the card\n"
    "                   gets wrong. The exit status is then 1, and a script that shows each fault\n"
    "                   is saved in DIR, or in the present folder\n";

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

/* The project in the present folder adds its rows after those that were inherited. */
static int hand_on_rows(void) {
    ada_pyproject file = {0};
    ada_rows rows = {0};
    int status = ADA_EXIT_OK;
    const char *fault = ada_rows_read(&rows, getenv(ADA_ROWS_VARIABLE));
    if (fault) {
        status = ada_error(ADA_EXIT_USAGE, "bad-setting", "in " ADA_ROWS_VARIABLE ", %s", fault);
    } else if (!ada_pyproject_load(&file, ".", "[tool.torchada.packages", ada_python_path()) ||
               !ada_pyproject_read_rows(&file, (ada_span){file.document.data, file.document.length},
                                        &rows)) {
        status = ada_error(ADA_EXIT_USAGE, "bad-setting", "%s", file.fault);
    } else if (rows.settings.length && setenv(ADA_ROWS_VARIABLE, rows.settings.data, 1) != 0) {
        status = ada_cannot_set_environment();
    }
    ada_buffer_free(&file.document);
    ada_rows_free(&rows);
    return status;
}

/* A uv that is named by its path is started through ours too. */
static bool stand_before_uv(const char *package, char **program) {
    bool by_path = strchr(program[0], '/') && strcmp(ada_base_name(program[0]), "uv") == 0;
    char real[PATH_MAX];
    if (by_path && realpath(program[0], real)) {
        program[0] = "uv";
        if (setenv("TORCHADA_UV", real, 1) != 0) {
            return false;
        }
    }
    return setenv("TORCHADA_PYTHON", ada_python_path(), 1) == 0 &&
           ada_environment_stand_before_uv(package);
}

/* For a program that is no Python, and so cannot copy them itself. */
static bool copy_cudas_variables(void) {
    ada_buffer changes = {0};
    ada_buffer left_out = {0};
    ada_visible_translate_variables((ada_number){0}, &changes, &left_out);
    bool done = !changes.failed;
    for (size_t at = 0; done && at < changes.length;) {
        char *name = changes.data + at;
        at += strlen(name) + 1;
        char *value = strchr(name, '=');
        if (value) {
            *value++ = '\0';
        }
        done = (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
    }
    for (size_t at = 0; at < left_out.length; at += strlen(left_out.data + at) + 1) {
        ada_say(ADA_WARNING, "allocator-setting",
                "MUSA's allocator runs without %s, which it lacks", left_out.data + at);
    }
    ada_buffer_free(&changes);
    ada_buffer_free(&left_out);
    return done;
}

/* Refuses to start a program that would fall back to the CPU without a word. On a MUSA host, and
 * no other, our nvcc takes the place of NVIDIA's. */
static int prepare_host(char **program, bool needs_musa, bool *on_musa) {
    ada_python_answer answer;
    int status = ada_python_ask(&answer);
    if (status) {
        return status;
    }
    *on_musa = answer.host == ADA_HOST_MUSA;
    if (*on_musa) {
        bool done = ada_environment_expose_toolkit(answer.package) &&
                    ada_environment_watch_other_pythons(answer.package) &&
                    ada_environment_offer_libraries(answer.package) &&
                    stand_before_uv(answer.package, program) && copy_cudas_variables();
        return done ? hand_on_rows() : ada_cannot_set_environment();
    }
    if (answer.host == ADA_HOST_FORCED_OFF || has_nvidia_driver()) {
        return needs_musa ? ada_error(ADA_EXIT_USAGE, "usage",
                                      "--verify checks MUSA's kernels, and this run would use none")
                          : ADA_EXIT_OK;
    }
    return ada_error(ADA_EXIT_FAILED, "no-device",
                     "%s has no torch_musa, and this machine has no NVIDIA driver; "
                     "to use the simulated card, pass --sim",
                     ada_python_path());
}

static bool is_script(const char *word) {
    const char *dot = strrchr(word, '.');
    return dot && strcmp(dot, ".py") == 0;
}

/* The launcher stays to list what these may build. A Python program lists that as it exits. */
static bool may_build(const char *program) {
    return ada_suffix_in(program, "sh") ||
           ada_word_in(ada_base_name(program), "sh bash dash zsh make gmake ninja cmake ctest "
                                               "meson bazel cargo uv uvx poetry pdm");
}

/* Replaces this process with `program`, whose array has a free slot before it. */
static int become(char **program) {
    if (is_script(program[0]) || strncmp(program[0], "-m", 2) == 0) {
        *--program = (char *)ada_python_path();
    }
    execvp(program[0], program);
    return ada_error(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot-run",
                     "cannot run '%s': %s", program[0], strerror(errno));
}

typedef struct {
    bool sim, strict, replace_stack, help;
    const char *as_cuda;
    ada_usage_request usage;
    char **program;
} options;

enum { SIM = ADA_OPTION_FIRST_LONG, STRICT, AS_CUDA, REPLACE_STACK, REPORT, VERIFY };

static int read_options(options *self, int argc, char **argv) {
    static const struct option names[] = {
        {"help", no_argument, NULL, 'h'},
        {"sim", no_argument, NULL, SIM},
        {"strict", no_argument, NULL, STRICT},
        {"as-cuda", required_argument, NULL, AS_CUDA},
        {"replace-stack", no_argument, NULL, REPLACE_STACK},
        {"report", optional_argument, NULL, REPORT},
        {"verify", optional_argument, NULL, VERIFY},
        {0},
    };
    int code = 0;
    /* -m starts the program, as a script's name does. */
    while (code != ADA_OPTIONS_END && code != ADA_OPTION_WRONG && !self->help && optind < argc &&
           !ada_after(argv[optind], "-m")) {
        code = ada_next_option(argc, argv, "+:h", names);
        self->help = code == 'h';
        self->sim = self->sim || code == SIM;
        self->strict = self->strict || code == STRICT;
        self->as_cuda = code == AS_CUDA ? optarg : self->as_cuda;
        self->replace_stack = self->replace_stack || code == REPLACE_STACK;
        if (code == REPORT) {
            self->usage.report = true;
            self->usage.file = optarg;
        } else if (code == VERIFY) {
            self->usage.verify_in = optarg ? optarg : ".";
        }
    }
    self->program = argv + optind;
    return code == ADA_OPTION_WRONG ? ADA_EXIT_USAGE : ADA_EXIT_OK;
}

static int check_options(const options *self) {
    ada_identity identity;
    const char *fault = ada_identity_of((ada_number){0}, &identity);
    if (self->as_cuda && !is_package_list(self->as_cuda)) {
        return ada_error(ADA_EXIT_USAGE, "usage",
                         "--as-cuda takes package names separated by commas, or 'none'; "
                         "got '%s'",
                         self->as_cuda);
    }
    if (!self->program[0] || (strcmp(self->program[0], "-m") == 0 && !self->program[1])) {
        fault = "nothing to run: name a script, -m MODULE or a command";
    } else if (self->strict && !self->sim && !ada_wants_simulator()) {
        fault = "--strict is a check of the simulated card; pass --sim too";
    } else if (self->usage.file && !*self->usage.file) {
        fault = "--report= needs the name of a file";
    } else if (self->usage.verify_in && !ada_is_folder(self->usage.verify_in)) {
        fault = "--verify= needs a folder that exists";
    }
    return fault ? ada_error(ADA_EXIT_USAGE, "usage", "%s", fault) : ADA_EXIT_OK;
}

static bool set_variables(const options *self) {
    return setenv("TORCHADA_RUN", "1", 1) == 0 &&
           (!self->sim || setenv("TORCHADA_SIM", "1", 1) == 0) &&
           (!self->strict || setenv("TORCHADA_SIM_STRICT", "1", 1) == 0) &&
           (!self->as_cuda || setenv("TORCHADA_AS_CUDA", self->as_cuda, 1) == 0) &&
           (!self->replace_stack || setenv(ADA_REPLACE_VARIABLE, "1", 1) == 0) &&
           ada_python_expose() == 0;
}

int ada_cli_run(int argc, char **argv) {
    options given = {0};
    bool on_musa = false;
    int status = read_options(&given, argc, argv);
    if (given.help) {
        fputs(help, stdout);
        return ADA_EXIT_OK;
    }
    status = status ? status : check_options(&given);
    if (status == ADA_EXIT_OK) {
        status = set_variables(&given)
                     ? prepare_host(given.program, given.usage.verify_in != NULL, &on_musa)
                     : ada_cannot_set_environment();
    }
    if (status != ADA_EXIT_OK) {
        return status;
    }
    return given.usage.report || given.usage.verify_in || (on_musa && may_build(given.program[0]))
               ? ada_cli_run_and_report(become, given.program, &given.usage)
               : become(given.program);
}
