#include "driver/environment.h"

#include "driver/toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool ada_wants_simulator(void) {
    char word[sizeof "true"] = "";
    const char *value = getenv("TORCHADA_SIM");
    size_t length = 0;
    for (const char *c = value ? value : ""; *c; c++) {
        if (!isspace((unsigned char)*c)) {
            if (length == sizeof word - 1) {
                return false;
            }
            word[length++] = (char)tolower((unsigned char)*c);
        }
    }
    return length && ada_word_in(word, "1 true yes on");
}

static bool set(const char *name, const char *value) {
    return *value && setenv(name, value, 1) == 0;
}

/* `fallback` is what the list means when it is unset. */
static bool put_first(ada_words *pool, const char *name, const char *folder, const char *fallback) {
    const char *old = getenv(name);
    old = old && *old ? old : fallback;
    const char *rest = ada_after(old, folder);
    if (rest && (!*rest || *rest == ':')) {
        return true;
    }
    return set(name, ada_words_format(pool, "%s%s%s", folder, *old ? ":" : "", old));
}

bool ada_environment_choose_sdk(const char *package) {
    ada_words pool = {0};
    bool done =
        !ada_wants_simulator() || set("MUSA_HOME", ada_words_format(&pool, "%s/_sim/sdk", package));
    ada_words_free(&pool);
    return done;
}

bool ada_environment_expose_toolkit(const char *package) {
    ada_words pool = {0};
    const char *toolkit = ada_words_format(&pool, "%s/toolkit", package);
    bool done = ada_environment_choose_sdk(package);
    const char *libraries = ada_musa_libraries(&pool);
    if (done && libraries) {
        done = put_first(&pool, "LIBRARY_PATH", libraries, "");
    }
    if (done && libraries && ada_wants_simulator()) {
        /* A real SDK's installation puts these on the paths. */
        done = put_first(&pool, "LD_LIBRARY_PATH", libraries, "") &&
               put_first(&pool, "PATH", ada_words_format(&pool, "%s/bin", ada_musa_home()),
                         "/bin:/usr/bin");
    }
    done = done && set("CUDA_HOME", toolkit) && set("CUDA_PATH", toolkit) &&
           set("CUDACXX", ada_words_format(&pool, "%s/bin/nvcc", toolkit)) &&
           put_first(&pool, "LIBRARY_PATH", ada_words_format(&pool, "%s/lib64", toolkit), "") &&
           put_first(&pool, "PATH", ada_words_format(&pool, "%s/bin", toolkit), "/bin:/usr/bin");
    ada_words_free(&pool);
    return done;
}
