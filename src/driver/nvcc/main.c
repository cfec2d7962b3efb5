/* The stand-in for nvcc. It is installed as toolkit/bin/nvcc in torchada's Python package, and is
 * started under the names of the host's compilers too. */
#include "base/message.h"
#include "base/process.h"
#include "driver/compilers.h"
#include "driver/driver.h"
#include "driver/environment.h"
#include "driver/host.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int drive(char *const *arguments) {
    char package[PATH_MAX];
    if (ada_wants_simulator() &&
        !(ada_process_folder(3, package) && ada_environment_choose_sdk(package))) {
        return ada_error(ADA_EXIT_FAILED, "environment", "cannot find the simulator: %s",
                         strerror(errno));
    }
    int status = ada_driver_set_up_process();
    return status ? status : ada_driver_main(arguments);
}

/* A command that has nothing to do with CUDA reaches the compiler as it is. */
static int stand_in_for(char *compiler, char **argv) {
    if (ada_compilers_stepped_aside() || !ada_host_uses_cuda(argv + 1)) {
        argv[0] = compiler;
        if (ada_compilers_step_aside()) {
            // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): it is the user's compiler
            execv(compiler, argv);
        }
        return ada_error(ADA_CANNOT_START, "cannot-run", "cannot run '%s': %s", compiler,
                         strerror(errno));
    }
    static char option[(2 * PATH_MAX) + sizeof "--torchada-host="];
    char *end = stpcpy(option, "--torchada-host=");
    /* The option's value is split as by a shell. */
    for (const char *c = compiler; *c; c++) {
        *end++ = '\\';
        *end++ = *c;
    }
    argv[0] = option;
    return drive(argv);
}

int main(int argc, char **argv) {
    char compiler[PATH_MAX];
    return argc > 0 && ada_compilers_find_real(compiler) ? stand_in_for(compiler, argv)
                                                         : drive(argv + (argc > 0));
}
