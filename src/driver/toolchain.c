#include "driver/toolchain.h"

#include "base/file.h"
#include "base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROBE_SECONDS = 5 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *ada_musa_home(void) {
    static char home[PATH_MAX];
    char found[PATH_MAX];
    const char *named = variable("MUSA_HOME") ? variable("MUSA_HOME") : variable("MUSA_PATH");
    if (named || *home) {
        return named ? named : home;
    }
    char *tail =
        ada_process_find("mcc", found) && realpath(found, home) ? strstr(home, "/bin/") : NULL;
    for (char *later = tail; later; later = strstr(later + 1, "/bin/")) {
        tail = later;
    }
    *(tail ? tail : home) = '\0';
    if (*home) {
        return home;
    }
    return ada_is_folder("/usr/local/musa") ? "/usr/local/musa"
           : ada_is_folder("/opt/musa")     ? "/opt/musa"
                                            : NULL;
}

const char *ada_musa_libraries(ada_words *pool) {
    const char *home = ada_musa_home();
    if (!home) {
        return NULL;
    }
    const char *wide = ada_words_format(pool, "%s/lib64", home);
    return ada_is_folder(wide) ? wide : ada_words_format(pool, "%s/lib", home);
}

int ada_toolchain_add_mcc(ada_words *command) {
    const char *chosen = variable("PYTORCH_MCC");
    const char *home = ada_musa_home();
    if (chosen) {
        ada_words_split(command, chosen, " ");
    } else if (!home) {
        return ada_error(ADA_EXIT_FAILED, "no-sdk",
                         "no MUSA SDK was found; set MUSA_HOME, or use the simulated card "
                         "with 'torchada run --sim'");
    } else if (access(ada_words_format(command, "%s/bin/mcc", home), X_OK) != 0) {
        return ada_error(ADA_EXIT_FAILED, "no-sdk",
                         "there is no bin/mcc in '%s'; set MUSA_HOME to the MUSA SDK", home);
    }
    return 0;
}

void ada_toolchain_add_host(const ada_request *request, ada_words *command) {
    const char *named = NULL;
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        named = ada_word_in(flag->text, "--compiler-bindir") ? flag->value : named;
    }
    if (named) {
        ada_words_format(command, "%s%s", named, ada_is_folder(named) ? "/g++" : "");
    } else if (request->host && *request->host) {
        ada_words_split(command, request->host, " ");
    } else {
        ada_process_add_host_compiler(command);
    }
}

static void add_target(ada_words *targets, const char *name) {
    if (!ada_words_have(targets, name)) {
        ada_words_add(targets, name);
    }
}

/* Takes mp_31, 31 and 3.1. Any two digits will do, so that a new card needs no new torchada. */
static int read_targets(const char *name, ada_words *targets) {
    ada_words words = {0};
    int status = 0;
    ada_words_split(&words, variable(name), ";, ");
    ADA_EACH_WORD(word, &words) {
        const char *number = ada_after(*word, "mp_") ? ada_after(*word, "mp_") : *word;
        char target[] = "mp_00";
        char extra = 0;
        if (sscanf(number, "%1[0-9]%1[0-9]%c", target + 3, target + 4, &extra) == 2 ||
            sscanf(number, "%1[0-9].%1[0-9]%c", target + 3, target + 4, &extra) == 2) {
            add_target(targets, target);
        } else {
            status =
                ada_error(ADA_EXIT_USAGE, "bad-target",
                          "%s holds '%s', which is no target such as mp_31 or 31", name, *word);
        }
    }
    ada_words_free(&words);
    return status;
}

void ada_toolchain_ask_cards(ada_words *targets) {
    static const char label[] = "compute capability:";
    ada_words command = {0};
    ada_buffer answer = {0};
    const char *home = ada_musa_home();
    if (home && access(ada_words_format(&command, "%s/bin/musaInfo", home), X_OK) != 0) {
        ada_words_free(&command);
        command = (ada_words){0};
    }
    if (!ada_words_count(&command)) {
        ada_words_add(&command, "musaInfo");
    }
    ada_process_run(&command, (ada_process_options){
                                  .output = &answer, .silent = true, .seconds = PROBE_SECONDS});
    for (const char *at = answer.length ? answer.data : ""; (at = strstr(at, label)); at++) {
        char target[] = "mp_00";
        if (sscanf(at + strlen(label), " %1[0-9].%1[0-9]", target + 3, target + 4) == 2) {
            add_target(targets, target);
        }
    }
    ada_buffer_free(&answer);
    ada_words_free(&command);
}

int ada_toolchain_targets(ada_words *targets) {
    const char *name = variable("MTGPU_TARGET") ? "MTGPU_TARGET" : "TORCH_MUSA_ARCH_LIST";
    int status = variable(name) ? read_targets(name, targets) : 0;
    if (!status && !ada_words_count(targets)) {
        ada_toolchain_ask_cards(targets);
    }
    if (!status && !ada_words_count(targets)) {
        fprintf(stderr,
                "torchada: note: no card was found, so this is built for %s; MTGPU_TARGET "
                "chooses another [default-target]\n",
                ada_words_add(targets, "mp_31"));
    }
    return status;
}

int ada_toolchain_add_targets(const ada_request *request, ada_words *command) {
    if (ada_request_has_prefix(request, "--offload-arch=") ||
        ada_request_has_prefix(request, "--cuda-gpu-arch=")) {
        return 0;
    }
    ada_words targets = {0};
    int status = ada_toolchain_targets(&targets);
    ADA_EACH_WORD(target, &targets) {
        ada_words_format(command, "--offload-arch=%s", *target);
    }
    ada_words_free(&targets);
    return status;
}

/* Quoted so that it can be pasted into a shell. */
static void show(const ada_words *command) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-_=.,/:@%";
    ada_buffer line = {0};
    ada_buffer_add_text(&line, "#$");
    ADA_EACH_WORD(word, command) {
        bool quoted = !**word || strspn(*word, plain) != strlen(*word);
        ada_buffer_add_text(&line, quoted ? " '" : " ");
        for (const char *c = *word; *c; c++) {
            ada_buffer_add(&line, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
        }
        ada_buffer_add(&line, "'", quoted);
    }
    fprintf(stderr, "%s\n", line.failed ? "" : line.data);
    ada_buffer_free(&line);
}

static void sweep(void *shadow) {
    ada_shadow_sweep(shadow);
}

int ada_toolchain_run(const ada_request *request, ada_shadow *shadow, const ada_words *command) {
    int status = ada_check_memory(false);
    if (!status && ada_request_has(request, "--verbose --torchada-verbose --dryrun")) {
        show(command);
    }
    return status || ada_request_has(request, "--dryrun")
               ? status
               : ada_process_run(command,
                                 (ada_process_options){.meanwhile = sweep, .context = shadow});
}
