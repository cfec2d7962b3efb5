#include "cli/python.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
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

int ada_python_ask(const char *code) {
    char *argv[] = {(char *)ada_python_path(), "-c", (char *)code, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !error; fd++) {
        error = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
    if (!error) {
        error = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        errno = error;
        return -1;
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    errno = EINTR;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
