/* torchada nvcc: the compiler driver, under the command's name. */
#include "cli/nvcc.h"

#include "cli/cli.h"
#include "cli/python.h"
#include "driver/driver.h"
#include "driver/environment.h"
#include "driver/process.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>

int ada_cli_use_package(bool (*use)(const char *package)) {
    ada_words command = {0};
    ada_buffer folder = {0};
    ada_words_add(&command, ada_python_path());
    ada_words_add(&command, "-c");
    ada_words_add(&command, "import os, _torchada_boot as boot\n"
                            "os.write(1, b'\\0' + os.fsencode(os.path.dirname(boot.SIMULATOR)))");
    int status =
        ada_process_run(&command, (ada_process_options){.output = &folder, .silent = true});
    /* The NUL sets the answer apart from anything that Python's start-up prints. */
    const char *mark = status || !folder.length ? NULL : memrchr(folder.data, 0, folder.length);
    if (!mark) {
        status = ada_cli_error(ADA_EXIT_FAILED, "not-installed",
                               "%s cannot import torchada; install it there with pip",
                               ada_python_path());
    } else if (!use(mark + 1)) {
        status = ada_cli_error(ADA_EXIT_FAILED, "environment", "cannot set the environment: %s",
                               strerror(errno));
    }
    ada_buffer_free(&folder);
    ada_words_free(&command);
    return status;
}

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

int ada_cli_nvcc(int argc, char **argv) {
    int status = ada_wants_simulator() && !use_package_beside()
                     ? ada_cli_use_package(ada_environment_choose_sdk)
                     : 0;
    return status ? status : ada_driver_main(argv + (argc > 0));
}
