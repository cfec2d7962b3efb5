#include "driver/unit.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In the order in which the compiler searches them. */
static const char *const folder_options[] = {"-iquote", "-I", "-isystem", "-idirafter"};

typedef struct {
    const char *path;
    bool own;         /* the project's, so that what is found through it is ported */
    bool quoted_only; /* -iquote */
} folder;

/* A folder of the system, Python, torch, torch_musa or the SDK is told by what it holds. Where it
 * lies says nothing: projects live under /opt, and bring dependencies in site-packages. */
static bool is_own_folder(const char *path) {
    static const char *const marks[] = {
        "c10/macros/Macros.h",
        "torch/all.h",
        "ATen/musa",
        "torch_musa/csrc",
        "musa_runtime.h",
        "Python.h",
        "torchada_stable_box.h",
        "../torchada_stable_box.h",
    };
    char real[PATH_MAX];
    bool own = realpath(path, real) && ada_folder_has(real, ".") &&
               !strstr(real, "/torch_musa/share/") &&
               !ada_word_in(real, "/usr/include /usr/local/include");
    for (size_t i = 0; own && i < ADA_COUNT(marks); i++) {
        own = !ada_folder_has(real, marks[i]);
    }
    return own;
}

static bool is_nvidia_folder(const char *path) {
    return ada_folder_has(path, "crt/host_config.h") && !ada_folder_has(path, "c10") &&
           !ada_folder_has(path, "stdio.h");
}

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Holds the first time that it is asked about a text of one kind. */
static bool is_new(ada_unit *self, char kind, const char *text) {
    const char *key = ada_words_format(&self->pool, "%c%s", kind, text);
    const char **found = (const char **)tsearch(key, &self->seen, compare);
    self->pool.list.failed = self->pool.list.failed || !found;
    return found && *found == key;
}

static bool find_beside(const char *includer, const char *name, char path[PATH_MAX]) {
    int length = *name == '/' ? 0 : (int)(basename(includer) - includer);
    return snprintf(path, PATH_MAX, "%.*s%s", length, includer, name) < PATH_MAX &&
           ada_is_file(path);
}

/* The first folder from `from` on that has the header, or NULL. */
static const folder *find_in_folders(const ada_unit *self, const folder *from, const char *name,
                                     bool angled, char path[PATH_MAX]) {
    const folder *all = ADA_ITEMS(self->folders, folder);
    for (size_t i = from ? (size_t)(from - all) : 0; i < ADA_ITEM_COUNT(self->folders, folder);
         i++) {
        if (!(angled && all[i].quoted_only) && ada_path_join(path, all[i].path, name) == ADA_OK &&
            ada_is_file(path)) {
            return &all[i];
        }
    }
    return NULL;
}

typedef struct {
    const ada_unit *unit;
    const char *path;
} includer;

static ada_header_owner resolve(void *context, const char *name, bool angled) {
    const includer *from = context;
    char path[PATH_MAX];
    if (!angled && find_beside(from->path, name, path)) {
        return ADA_HEADER_OWN;
    }
    const folder *found = find_in_folders(from->unit, NULL, name, angled, path);
    return found && found->own ? ADA_HEADER_OWN : ADA_HEADER_FOREIGN;
}

static int cannot_write(const ada_unit *self, const char *path) {
    return ada_error(ADA_EXIT_FAILED, "cannot-write", "cannot put a copy of '%s' in '%s': %s", path,
                     self->shadow->root, strerror(errno));
}

/* A file's own includes are found from where it was reached, so it is taken once from each place.
 */
static int queue(ada_unit *self, const char *path) {
    const char *name = basename(path);
    const char *place = ada_shadow_mirror_folder(
        self->shadow, ada_words_format(&self->pool, "%.*s.", (int)(name - path), path));
    if (place && is_new(self, 'q', ada_words_format(&self->pool, "%s/%s", place, name))) {
        ada_words_add(&self->files, path);
    }
    return place ? 0 : cannot_write(self, path);
}

static int follow(ada_unit *self, const char *from, const char *name, bool angled, bool next) {
    char path[PATH_MAX];
    if ((*name == '/' || (!angled && !next)) && find_beside(from, name, path)) {
        return queue(self, path);
    }
    int status = 0;
    const folder *found = NULL;
    /* #include_next may mean any of them. */
    for (bool more = is_new(self, "\"<nN"[angled + 2 * next], name); more && !status; more = next) {
        found = find_in_folders(self, found ? found + 1 : NULL, name, angled, path);
        if (!found) {
            break;
        }
        status = found->own ? queue(self, path) : 0;
    }
    return status;
}

static bool is_excluded(ada_unit *self, const char *real) {
    bool excluded = false;
    for (const char *end = real; self->excludes->patterns.length && *end && !excluded;) {
        end = strchrnul(end + 1, '/');
        const char *part = ada_words_format(&self->pool, "%.*s", (int)(end - real - 1), real + 1);
        excluded = ada_excludes_match(self->excludes, "/", part);
    }
    return excluded;
}

/* The #line makes the compiler's messages, __FILE__ and debug information name the original. */
static void compose(const ada_unit *self, const char *path, const ada_result *ported,
                    ada_buffer *out) {
    size_t length = 0;
    const char *text = ada_result_text(ported, &length);
    const char *end = text + length;
    text += ada_bom_length(text, length);
    ada_buffer_add_text(out, "#line 1 \"");
    for (const char *c = path; *c; c++) {
        ada_buffer_format(out, strchr("\"\\\n\r", *c) ? "\\%03o" : "%c", *c);
    }
    ada_buffer_add_text(out, "\"\n");
    /* An absolute include would lead out of the shadow. */
    const ada_include *include;
    for (size_t i = 0; (include = ada_result_include(ported, i)); i++) {
        const char *name = include->ported;
        const char *at = *name == '/' && ada_is_file(name) ? text : NULL;
        while (at) {
            at = memmem(at + 1, (size_t)(end - at - 1), name, strlen(name));
            if (at && at[-1] == (include->angled ? '<' : '"')) {
                ada_buffer_add(out, text, (size_t)(at - text));
                ada_buffer_add_text(out, self->shadow->root);
                text = at;
                break;
            }
        }
    }
    ada_buffer_add(out, text, (size_t)(end - text));
}

static int write_copy(ada_unit *self, const char *path, const char *real, const ada_result *ported,
                      const struct stat *original) {
    ada_buffer text = {0};
    compose(self, path, ported, &text);
    self->fingerprint = ada_hash(self->fingerprint, text.data, text.length);
    int fd =
        open(ada_shadow_path(self->shadow, real), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = fd >= 0 && !text.failed && ada_write_all(fd, text.data, text.length) == ADA_OK &&
                   futimens(fd, (struct timespec[]){original->st_atim, original->st_mtim}) == 0;
    ada_close_quietly(fd);
    ada_buffer_free(&text);
    /* Whether the code is ever compiled is for the compiler to find, so nothing here is an error.
     */
    const ada_diagnostic *found;
    for (size_t i = 0; (found = ada_result_diagnostic(ported, i)); i++) {
        if (found->level != ADA_NOTE) {
            ada_buffer_format(&self->findings, "%s:%zu:%zu: warning: %s [%s]\n", path, found->line,
                              found->column, found->message, found->id);
        }
    }
    return written ? 0 : cannot_write(self, path);
}

static int port_file(ada_unit *self, const char *path, ada_buffer *source, ada_result *ported) {
    struct stat info;
    includer from = {self, path};
    ada_port_options options = {sizeof options, path, resolve, &from};
    const char *real = ada_shadow_mirror_file(self->shadow, path);
    if (!real) {
        return cannot_write(self, path);
    }
    options.path = is_excluded(self, real) ? "as-it-is.mu" : path;
    ada_status result = ada_read_file(path, source, &info);
    if (result == ADA_OK) {
        result = ada_porter_port(self->porter, source->length ? source->data : "", source->length,
                                 &options, ported);
    }
    if (result != ADA_OK) {
        return ada_error(ADA_EXIT_FAILED, "cannot-read", "cannot read '%s': %s", path,
                         ada_status_text(result));
    }
    int status = is_new(self, 'w', real) ? write_copy(self, path, real, ported, &info) : 0;
    const ada_include *include;
    for (size_t i = 0; (include = ada_result_include(ported, i)); i++) {
        if (status) {
            break;
        }
        if (!include->computed) {
            status = follow(self, path, include->ported, include->angled, include->next);
        } else if (is_new(self, 'c', path)) {
            ada_words_add(&self->computing, path);
        }
    }
    return status;
}

static int port_queued(ada_unit *self) {
    ada_buffer source = {0};
    ada_result *ported = ada_result_new();
    int status = 0;
    while (ported && !status && self->done < ada_words_count(&self->files)) {
        status = port_file(self, ada_words_array(&self->files)[self->done++], &source, ported);
    }
    if (!status) {
        status = ada_check_memory(!ported || self->pool.list.failed || self->folders.failed ||
                                  self->findings.failed);
    }
    ada_result_free(ported);
    ada_buffer_free(&source);
    return status;
}

static int add_folder(ada_unit *self, const ada_flag *flag, ada_words *command) {
    folder added = {flag->value, is_own_folder(flag->value), ada_word_in(flag->text, "-iquote")};
    ada_flag passed = *flag;
    if (is_nvidia_folder(added.path)) {
        ada_buffer_format(
            &self->findings,
            "torchada: note: dropped '%s %s', which is NVIDIA's toolkit [dropped-option]\n",
            flag->text, flag->value);
        return 0;
    }
    if (added.own) {
        if (!ada_shadow_mirror_folder(self->shadow, added.path)) {
            return cannot_write(self, added.path);
        }
        passed.value = ada_shadow_path(self->shadow, added.path);
    }
    ada_buffer_add(&self->folders, &added, sizeof added);
    ada_flag_add(&passed, command);
    return 0;
}

static int add_folders(ada_unit *self, const ada_request *request, ada_words *command) {
    int status = 0;
    const ada_flag *flag;
    for (size_t i = 0; i < ADA_COUNT(folder_options); i++) {
        ADA_EACH_FLAG(flag, request) {
            if (!status && flag->kind == ADA_FLAG_COMMON &&
                ada_word_in(flag->text, folder_options[i])) {
                status = add_folder(self, flag, command);
            }
        }
    }
    /* The originals come last, for a header that only torch or the SDK includes. */
    for (size_t i = 0; i < ADA_ITEM_COUNT(self->folders, folder); i++) {
        const folder *each = &ADA_ITEMS(self->folders, folder)[i];
        if (each->own) {
            ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-idirafter", each->path}, command);
        }
    }
    return status;
}

/* -include looks in the working folder first. A file beside torch's or our own headers is theirs.
 */
static int add_forced_include(ada_unit *self, const ada_flag *flag, ada_words *command) {
    ada_flag passed = *flag;
    const char *name = flag->value;
    int status = 0;
    if (!ada_is_file(name)) {
        status = follow(self, "", name, false, false);
    } else if (is_own_folder(
                   ada_words_format(&self->pool, "%.*s.", (int)(basename(name) - name), name))) {
        status = queue(self, name);
        passed.value = ada_shadow_path(self->shadow, name);
    }
    ada_flag_add(&passed, command);
    return status;
}

int ada_unit_port(ada_unit *self, const ada_request *request, const char *source, bool device,
                  ada_words *command) {
    int status = add_folders(self, request, command);
    status = status ? status : queue(self, source);
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        bool wanted = flag->kind == ADA_FLAG_COMMON ||
                      (flag->kind == ADA_FLAG_DEVICE && (device || request->host_dialect));
        if (status || !wanted || ada_flag_is_about_output(flag) ||
            ada_word_in(flag->text, "-iquote -I -isystem -idirafter")) {
            continue;
        }
        if (ada_word_in(flag->text, "-include -imacros")) {
            status = add_forced_include(self, flag, command);
        } else {
            ada_flag_add(flag, command);
        }
    }
    return status ? status : port_queued(self);
}

/* What follows the project's folder that `path` starts with, or NULL. */
static const char *within_own_folder(const ada_unit *self, const char *path) {
    char found[PATH_MAX];
    for (size_t i = 0; i < ADA_ITEM_COUNT(self->folders, folder); i++) {
        const folder *each = &ADA_ITEMS(self->folders, folder)[i];
        const char *start = ada_after(each->path, "./") ? each->path + 2 : each->path;
        const char *rest = each->own ? ada_after(path, start) : NULL;
        rest = rest ? rest + strspn(rest, "/") : NULL;
        if (rest && find_in_folders(self, NULL, rest, false, found) == each) {
            return rest;
        }
    }
    return NULL;
}

int ada_unit_discover(ada_unit *self, const ada_words *paths, bool *grew) {
    int status = 0;
    ADA_EACH_WORD(path, paths) {
        const char *name = *path;
        if (ada_after(name, self->shadow->root) ||
            (*name == '/' && !within_own_folder(self, name))) {
            continue;
        }
        name = within_own_folder(self, name) ? within_own_folder(self, name) : name;
        ADA_EACH_WORD(from, &self->computing) {
            status = status ? status : follow(self, *from, name, false, false);
        }
    }
    *grew = self->done < ada_words_count(&self->files);
    return status ? status : port_queued(self);
}

static void leave_to_pool(void *text) {
    (void)text;
}

void ada_unit_free(ada_unit *self) {
    tdestroy(self->seen, leave_to_pool);
    ada_buffer_free(&self->folders);
    ada_buffer_free(&self->findings);
    ada_words_free(&self->files);
    ada_words_free(&self->computing);
    ada_words_free(&self->pool);
}
