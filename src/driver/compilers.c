#include "driver/compilers.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define FOLDER "/torchada-compilers/"

/* Beside the link NAME, the link .NAME leads to the compiler. */
#define REAL_PREFIX "."

/* Such as gcc, clang++-14 and x86_64-conda-linux-gnu-c++. */
static bool is_compiler(const char *name) {
    const char *end = name + strlen(name);
    const char *dash = strrchr(name, '-');
    if (dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789.")]) {
        end = dash;
        dash = memrchr(name, '-', (size_t)(end - name));
    }
    const char *start = dash ? dash + 1 : name;
    return *name != '.' &&
           ada_text_in(start, (size_t)(end - start), "cc c++ gcc g++ clang clang++");
}

static void add_compilers_in(const char *folder, ada_words *paths) {
    char path[PATH_MAX];
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        bool wanted = is_compiler(entry->d_name);
        ADA_EACH_WORD(earlier, paths) {
            wanted = wanted && strcmp(ada_base_name(*earlier), entry->d_name) != 0;
        }
        if (wanted && ada_path_join(path, folder, entry->d_name) == ADA_OK && ada_is_file(path) &&
            access(path, X_OK) == 0) {
            ada_words_add(paths, path);
        }
    }
    closedir(listing);
}

/* Links appear whole, and any process would make the same ones, so this needs no lock. */
static bool make_link(ada_words *pool, const char *target, const char *folder, const char *prefix,
                      const char *name) {
    return symlink(target, ada_words_format(pool, "%s/%s%s", folder, prefix, name)) == 0 ||
           errno == EEXIST;
}

/* Returns the folder of links for these compilers, or NULL. CMake remembers a link's path, so the
 * folder's name depends on nothing but what is in it. */
static const char *make_folder(const char *driver, const ada_words *paths, ada_words *pool) {
    char real[PATH_MAX];
    uint64_t key = ada_hash(ADA_HASH_START, driver, strlen(driver));
    ADA_EACH_WORD(path, paths) {
        key += ada_hash(ADA_HASH_START, *path, strlen(*path));
    }
    const char *cache = ada_cache_folder();
    const char *folder =
        cache ? ada_words_format(pool, "%s" FOLDER "%016" PRIx64 "/", cache, key) : NULL;
    bool made = folder && ada_make_parents(folder) == ADA_OK && realpath(folder, real) &&
                strstr(real, FOLDER) && !strchr(real, ':');
    ADA_EACH_WORD(path, paths) {
        const char *name = ada_base_name(*path);
        made = made && make_link(pool, *path, real, REAL_PREFIX, name) &&
               make_link(pool, driver, real, "", name);
    }
    return made ? ada_words_add(pool, real) : NULL;
}

/* Adds each entry of PATH to `kept`, but for our folders. */
static void read_path(ada_words *kept) {
    const char *path = getenv("PATH");
    for (const char *at = path ? path : "/bin:/usr/bin"; at;) {
        const char *end = strchrnul(at, ':');
        size_t length = (size_t)(end - at);
        if (!memmem(at, length, FOLDER, strlen(FOLDER))) {
            ada_words_format(kept, "%.*s", (int)length, at);
        }
        at = *end ? end + 1 : NULL;
    }
}

/* `first` may be NULL. */
static bool write_path(const char *first, const ada_words *rest) {
    ada_buffer path = {0};
    ada_buffer_add_text(&path, first ? first : "");
    ADA_EACH_WORD(entry, rest) {
        ada_buffer_format(&path, "%s%s", first || entry > ada_words_array(rest) ? ":" : "", *entry);
    }
    bool done = !path.failed && !rest->list.failed && setenv("PATH", path.data, 1) == 0;
    ada_buffer_free(&path);
    return done;
}

/* A variable may give a compiler's whole path, after a launcher and before options. */
static bool redirect_variable(const char *name, const char *driver, ada_words *pool) {
    const char *value = getenv(name);
    for (const char *at = value; at && *at && *at != '-';) {
        const char *end = strchrnul(at, ' ');
        ada_words paths = {0};
        const char *path = ada_words_format(&paths, "%.*s", (int)(end - at), at);
        bool wanted = *path == '/' && is_compiler(ada_base_name(path)) && !strstr(path, FOLDER) &&
                      ada_is_file(path);
        const char *folder = wanted ? make_folder(driver, &paths, pool) : NULL;
        const char *from_name = at + (ada_base_name(path) - path);
        ada_words_free(&paths);
        /* Builds split these variables at spaces. */
        if (folder && !strchr(folder, ' ')) {
            return setenv(name,
                          ada_words_format(pool, "%.*s%s/%s", (int)(at - value), value, folder,
                                           from_name),
                          1) == 0;
        }
        at = *end ? end + 1 : NULL;
    }
    return true;
}

bool ada_compilers_stand_in(const char *driver) {
    ada_words folders = {0};
    ada_words paths = {0};
    ada_words pool = {0};
    read_path(&folders);
    ADA_EACH_WORD(folder, &folders) {
        if (**folder == '/') {
            add_compilers_in(*folder, &paths);
        }
    }
    bool done = write_path(make_folder(driver, &paths, &pool), &folders) &&
                redirect_variable("CC", driver, &pool) && redirect_variable("CXX", driver, &pool);
    ada_words_free(&pool);
    ada_words_free(&paths);
    ada_words_free(&folders);
    return done;
}

bool ada_compilers_find_real(char real[PATH_MAX]) {
    char link[PATH_MAX];
    const char *started = (const char *)getauxval(AT_EXECFN);
    if (!started) {
        return false;
    }
    const char *name = ada_base_name(started);
    if (!is_compiler(name) || snprintf(link, PATH_MAX, "%.*s" REAL_PREFIX "%s",
                                       (int)(name - started), started, name) >= PATH_MAX) {
        return false;
    }
    memset(real, 0, PATH_MAX);
    return readlink(link, real, PATH_MAX - 1) > 0;
}

/* PATH changes for ccache and its like, which look there for the next compiler of their name. */
bool ada_compilers_step_aside(void) {
    const char *path = getenv("PATH");
    ada_words folders = {0};
    read_path(&folders);
    bool done = (!path || !strstr(path, FOLDER) || write_path(NULL, &folders)) &&
                setenv("TORCHADA_PORTED", "1", 1) == 0;
    ada_words_free(&folders);
    return done;
}

bool ada_compilers_stepped_aside(void) {
    return getenv("TORCHADA_PORTED") != NULL;
}
