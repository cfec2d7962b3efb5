#include "base/cache.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

const char *ada_cache_folder(void) {
    static _Thread_local char path[PATH_MAX];
    const char *chosen = getenv("TORCHADA_CACHE_DIR");
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen) {
        return chosen;
    }
    /* A relative path here would leave a cache in every working folder. */
    if (base && *base == '/') {
        return snprintf(path, PATH_MAX, "%s/torchada", base) < PATH_MAX ? path : NULL;
    }
    if (home && *home == '/') {
        return snprintf(path, PATH_MAX, "%s/.cache/torchada", home) < PATH_MAX ? path : NULL;
    }
    return NULL;
}

bool ada_lock(int fd) {
    return flock(fd, LOCK_EX) == 0;
}
