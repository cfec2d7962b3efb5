/* torchada nvcc: the compiler driver, under the command's name. */
#include "base/process.h"
#include "cli/cli.h"
#include "cli/python.h"
#include "driver/driver.h"
#include "driver/environment.h"

#include <glob.h>
#include <libgen.h>
#include <string.h>

/* Starting Python takes longer than all the driver's work, so the usual place is tried first. */
static bool use_package_beside(void) {
    char prefix[PATH_MAX];
    ada_words pool = {0};
    glob_t found = {0};
    bool used = ada_process_folder(2, prefix) && !strpbrk(prefix, "*?[\\") &&
                glob(ada_words_format(&pool, "%s/lib/python3*/site-packages/torchada/_sim", prefix),
                     0, NULL, &found) == 0 &&
                found.gl_pathc == 1 && ada_environment_choose_sdk(dirname(found.gl_pathv[0]));
    globfree(&found);
    ada_words_free(&pool);
    return used;
}

static int use_simulator(void) {
    ada_python_answer answer;
    if (use_package_beside()) {
        return ADA_EXIT_OK;
    }
    int status = ada_python_ask(&answer);
    return status || ada_environment_choose_sdk(answer.package) ? status
                                                                : ada_cannot_set_environment();
}

int ada_cli_nvcc(int argc, char **argv) {
    int status = ada_wants_simulator() ? use_simulator() : ADA_EXIT_OK;
    status = status ? status : ada_driver_set_up_process();
    return status ? status : ada_driver_main(argv + (argc > 0));
}
