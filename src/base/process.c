#include "base/process.h"

#include "base/file.h"
#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED = 128 };

static int cannot_start(const char *program, bool silent) {
    if (!silent) {
        ada_say(ADA_ERROR, "cannot-run", "cannot run '%s': %s", program, strerror(errno));
    }
    return ADA_CANNOT_START;
}

static void become(char *const *argv, int input, int output, ada_process_options options) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(options.seconds);
    if ((input < 0 || dup2(input, STDIN_FILENO) >= 0) &&
        (output < 0 || dup2(output, STDOUT_FILENO) >= 0) &&
        (!options.silent || freopen("/dev/null", "w", stderr))) {
        execvp(argv[0], argv);
    }
    _exit(cannot_start(argv[0], options.silent));
}

/* The child's input and output are files in memory, so neither side can block the other. */
static int run_with(char *const *argv, int input, int output, ada_process_options options) {
    if (options.input && (ada_write_all(input, options.input->data, options.input->length) ||
                          lseek(input, 0, SEEK_SET) != 0)) {
        return -1;
    }
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        become(argv, input, output, options);
    }
    if (child > 0 && options.meanwhile) {
        options.meanwhile(options.context);
    }
    int status = 0;
    while (child < 0 || waitpid(child, &status, 0) < 0) {
        if (child < 0 || errno != EINTR) {
            return -1;
        }
    }
    if (options.output &&
        (lseek(output, 0, SEEK_SET) != 0 || ada_read_all(output, options.output, NULL))) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}

int ada_process_run(const ada_words *command, ada_process_options options) {
    char *const *argv = ada_words_array(command);
    int input = options.input ? memfd_create("input", MFD_CLOEXEC) : -1;
    int output = options.output ? memfd_create("output", MFD_CLOEXEC) : -1;
    int status = -1;
    if (command->list.failed || !argv[0]) {
        errno = ENOMEM;
    } else if ((!options.input || input >= 0) && (!options.output || output >= 0)) {
        status = run_with(argv, input, output, options);
    }
    ada_close_quietly(input);
    ada_close_quietly(output);
    return status < 0 ? cannot_start(argv[0] ? argv[0] : "", options.silent) : status;
}

bool ada_process_find(const char *name, char path[PATH_MAX]) {
    for (const char *entry = getenv("PATH"); entry;) {
        const char *colon = strchr(entry, ':');
        int length = (int)strcspn(entry, ":");
        if (length && snprintf(path, PATH_MAX, "%.*s/%s", length, entry, name) < PATH_MAX &&
            access(path, X_OK) == 0) {
            return true;
        }
        entry = colon ? colon + 1 : NULL;
    }
    return false;
}

bool ada_process_folder(int levels, char path[PATH_MAX]) {
    bool found = realpath("/proc/self/exe", path);
    for (; found && levels > 0; levels--) {
        char *slash = strrchr(path, '/');
        found = slash;
        if (slash) {
            *slash = '\0';
        }
    }
    return found;
}

void ada_process_add_host_compiler(ada_words *command) {
    const char *chosen = getenv("CXX");
    ada_words words = {0};
    ada_words_split(&words, chosen ? chosen : "", " ");
    bool usable = ada_words_count(&words);
    ADA_EACH_WORD(word, &words) {
        usable = usable && !ada_word_in(basename(*word), "nvcc mcc");
    }
    if (usable) {
        ada_words_extend(command, &words);
    } else {
        ada_words_add(command, "c++");
    }
    ada_words_free(&words);
}
