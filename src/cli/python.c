#include "cli/python.h"

#include "base/file.h"
#include "base/process.h"
#include "cli/cli.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char interpreter[] = "python3";

const char *ada_python_path(void) {
    static char path[PATH_MAX + sizeof interpreter];
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash) {
        return interpreter;
    }
    memcpy(slash + 1, interpreter, sizeof interpreter);
    return access(path, X_OK) == 0 ? path : interpreter;
}

static bool lists_folder(const char *search_path, const char *folder, size_t length) {
    for (const char *entry = search_path;;) {
        const char *end = strchrnul(entry, ':');
        if ((size_t)(end - entry) == length && memcmp(entry, folder, length) == 0) {
            return true;
        }
        if (!*end) {
            return false;
        }
        entry = end + 1;
    }
}

int ada_python_expose(void) {
    const char *python = ada_python_path();
    const char *slash = strrchr(python, '/');
    const char *old = getenv("PATH");
    if (!old) {
        old = "/bin:/usr/bin"; /* what execvp searches when PATH is unset */
    }
    if (!slash || lists_folder(old, python, (size_t)(slash - python))) {
        return 0;
    }
    char *joined = NULL;
    if (asprintf(&joined, "%.*s:%s", (int)(slash - python), python, old) < 0) {
        return -1;
    }
    int result = setenv("PATH", joined, 1);
    free(joined);
    return result;
}

int ada_python_ask(ada_python_answer *answer) {
    const char *python = ada_python_path();
    ada_words command = {0};
    ada_buffer printed = {0};
    ada_words_add(&command, python);
    ada_words_add(&command, "-c");
    ada_words_add(&command, "import _torchada_boot; _torchada_boot.probe()");
    ada_process_options options = {.input = &(ada_buffer){0}, .output = &printed, .silent = true};
    int status = ada_process_run(&command, options);
    /* The NUL sets the answer apart from anything that Python's start-up prints. */
    const char *mark = status || !printed.length ? NULL : memrchr(printed.data, 0, printed.length);
    if (mark && mark[1] && ada_path_join(answer->package, mark + 2, "") == ADA_OK) {
        answer->host = (ada_host)mark[1];
    } else if (status == ADA_CANNOT_START) {
        status = ada_error(ADA_EXIT_FAILED, "no-python",
                           "cannot run %s; install Python, and torchada in it with pip", python);
    } else {
        status = ada_error(ADA_EXIT_FAILED, "not-installed",
                           "%s cannot import torchada; install it there with pip", python);
    }
    ada_buffer_free(&printed);
    ada_words_free(&command);
    return status;
}
