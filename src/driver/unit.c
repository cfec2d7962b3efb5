#include "driver/unit.h"

#include "base/file.h"
#include "port/spaces.h"

#include <errno.h>
#include <iconv.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Holds the first time that it is asked about a text of one kind. */
static bool is_new(ada_unit *self, const char *kind, const char *text) {
    const char *key = ada_words_format(&self->pool, "%s %s", kind, text);
    const char **found = (const char **)tsearch(key, &self->seen, compare);
    self->pool.list.failed = self->pool.list.failed || !found;
    return found && *found == key;
}

static bool has_seen(const ada_unit *self, const char *kind, const char *text) {
    char key[PATH_MAX + sizeof "path "];
    snprintf(key, sizeof key, "%s %s", kind, text);
    return tfind(key, &self->seen, compare) != NULL;
}

bool ada_unit_has_path(const ada_unit *self, const char *path) {
    return has_seen(self, "path", path);
}

bool ada_unit_has_file(const ada_unit *self, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && has_seen(self, "real", real);
}

static bool find_beside(const char *includer, const char *name, char path[PATH_MAX]) {
    int length = *name == '/' ? 0 : (int)(ada_base_name(includer) - includer);
    return snprintf(path, PATH_MAX, "%.*s%s", length, includer, name) < PATH_MAX &&
           ada_is_file(path);
}

static bool find_folder(const char *file, char folder[PATH_MAX]) {
    return snprintf(folder, PATH_MAX, "%.*s.", (int)(ada_base_name(file) - file), file) < PATH_MAX;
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
    const ada_search_folder *found = ada_search_find(from->unit->search, NULL, name, angled, path);
    return found && found->kind == ADA_FOLDER_OWN ? ADA_HEADER_OWN : ADA_HEADER_FOREIGN;
}

bool ada_unit_stages(const ada_unit *self, const ada_search_folder *folder) {
    bool staged = folder->kind == ADA_FOLDER_OWN;
    ADA_EACH_WORD(detour, &self->detours) {
        staged = staged || strcmp(*detour, folder->path) == 0;
    }
    return staged;
}

/* Only a complete tree keeps both the installed headers and the way out of their folder. */
static void note_detours(ada_unit *self, const char *path) {
    const ada_search_folder *folder;
    for (size_t i = 0; (folder = ada_search_at(self->search, i)); i++) {
        if (ada_search_is_detour(self->search, folder, path)) {
            ada_words_add(&self->detours, folder->path);
            self->uses |= ADA_USES_HIDDEN_LOOKUP;
        }
    }
}

/* A file's includes are found from where it was reached, so it is taken once from each place. */
bool ada_unit_add(ada_unit *self, const char *path) {
    char route[PATH_MAX];
    char place[PATH_MAX];
    char real[PATH_MAX];
    if (!is_new(self, "path", path) || !find_folder(path, route) || !realpath(route, place)) {
        return false;
    }
    if (is_new(self, "route", route)) {
        ada_words_add(&self->routes, route);
        note_detours(self, path);
    }
    const char *folder = strcmp(place, "/") == 0 ? "" : place;
    const char *placed = ada_words_format(&self->pool, "%s/%s", folder, ada_base_name(path));
    if (is_new(self, "place", placed)) {
        struct stat info;
        bool link = lstat(placed, &info) == 0 && S_ISLNK(info.st_mode) && realpath(placed, real);
        ada_unit_file file = {.path = ada_words_add(&self->pool, path),
                              .real = link ? ada_words_add(&self->pool, real) : placed};
        file.first = is_new(self, "real", file.real);
        ada_buffer_add(&self->files, &file, sizeof file);
    }
    return true;
}

static void follow(ada_unit *self, const char *from, const ada_include *include) {
    char path[PATH_MAX];
    const char *name = include->ported;
    if ((*name == '/' || !include->angled) && find_beside(from, name, path)) {
        ada_unit_add(self, path);
        if (!include->next) {
            return;
        }
    }
    const char *form = include->angled ? "angled" : "quoted";
    if (!is_new(self, include->next ? ada_words_format(&self->pool, "next %s", form) : form,
                name)) {
        return;
    }
    const ada_search_folder *found =
        ada_search_find(self->search, NULL, name, include->angled, path);
    if (!found) {
        ada_words_add(&self->unfound, name);
    }
    /* #include_next may mean any of them. */
    while (found) {
        if (found->kind == ADA_FOLDER_OWN || ada_search_is_detour(self->search, found, path)) {
            ada_unit_add(self, path);
        }
        found = include->next ? ada_search_find(self->search, found, name, include->angled, path)
                              : NULL;
    }
}

/* -include looks in the working folder first. A file beside installed headers is one of them. */
bool ada_unit_is_own_forced(const char *name) {
    char folder[PATH_MAX];
    return ada_is_file(name) && find_folder(name, folder) &&
           ada_folder_kind_of(folder) == ADA_FOLDER_OWN;
}

void ada_unit_add_all_forced(ada_unit *self, const ada_request *request) {
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        if (ada_flag_is_forced_include(flag) &&
            (!ada_is_file(flag->value) || ada_unit_is_own_forced(flag->value))) {
            follow(self, "", &(ada_include){.ported = flag->value});
        }
    }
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

static ada_status convert(const char *charset, ada_buffer *text) {
    enum { MOST_BYTES_FOR_ONE = 4 };
    iconv_t converter = iconv_open("UTF-8", charset);
    if (converter == (iconv_t)-1) {
        return ADA_SYSTEM;
    }
    ada_buffer converted = {0};
    size_t room = text->length * MOST_BYTES_FOR_ONE;
    ada_status status = ADA_NO_MEMORY;
    if (ada_buffer_reserve(&converted, room)) {
        char *from = text->data;
        char *to = converted.data;
        status =
            iconv(converter, &from, &text->length, &to, &room) == (size_t)-1 ? ADA_SYSTEM : ADA_OK;
        converted.length = (size_t)(to - converted.data);
    }
    ada_buffer_free(text);
    *text = converted;
    iconv_close(converter);
    return status;
}

static ada_status port_file(ada_unit *self, ada_unit_file *file) {
    includer from = {self, file->path};
    ada_port_options options = {sizeof options, file->path, resolve, &from};
    options.path = is_excluded(self, file->real) ? "as-it-is.mu" : file->path;
    ada_status status = ada_porter_port_in(self->porter, &self->mode, file->source.data,
                                           file->source.length, &options, file->ported);
    self->uses |= file->ported->uses;
    self->spares |= file->ported->spares;
    self->ptx_needs |= file->ported->ptx_needs;
    return status;
}

static ada_status take_next(ada_unit *self) {
    ada_unit_file *file = ADA_ITEMS(self->files, ada_unit_file) + self->done++;
    const char *path = file->path;
    ada_result *ported = file->ported = ada_result_new();
    ada_status status = ported ? ada_read_file(path, &file->source, &file->info) : ADA_NO_MEMORY;
    if (status == ADA_OK && self->charset) {
        status = convert(self->charset, &file->source);
    }
    status = status == ADA_OK ? port_file(self, file) : status;
    if (status != ADA_OK) {
        self->failed = path;
        return status;
    }
    ada_pastes_merge(&self->pastes, &ported->pastes);
    const ada_include *include;
    for (size_t i = 0; (include = ada_result_include(ported, i)); i++) {
        if (!include->computed) {
            follow(self, path, include);
        }
    }
    return ADA_OK;
}

static void find_spaces(ada_unit *self) {
    ada_outline outline = {0};
    bool has_device_code = false;
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(self, i)); i++) {
        has_device_code =
            has_device_code || (file->source.length && strstr(file->source.data, "__device__"));
    }
    for (size_t i = 0; (file = ada_unit_at(self, i)); i++) {
        if (has_device_code && file->first && file->source.length) {
            ada_outline_read(&outline, file->source.data, file->source.length);
        }
    }
    ada_buffer_clear(&self->spaces);
    ada_spaces_find(&outline, &self->spaces);
    self->spaces.failed = self->spaces.failed || outline.definitions.failed;
    self->outlined = self->done;
    ada_buffer_free(&outline.definitions);
}

static ada_status port_all(ada_unit *self, bool again) {
    ada_status status = ADA_OK;
    while (status == ADA_OK && self->done < ADA_ITEM_COUNT(self->files, ada_unit_file)) {
        status = take_next(self);
    }
    /* One file's macro may paste or quote another file's names. */
    const ada_pastes *pastes = &self->pastes;
    const bool pastes_across = self->done > 1 && pastes->arguments.length &&
                               (pastes->affixes.length || pastes->quoted.length);
    if (status == ADA_OK && self->device && self->outlined < self->done) {
        find_spaces(self);
    }
    /* One file's `using namespace at` holds in the files that include it. */
    const unsigned shown = ADA_USES_TORCH_SCOPE | ADA_USES_UNSURE_NAMES;
    const bool in_torch_scope = (self->uses & (shown | ADA_USES_OWN_NAMES)) == shown;
    /* A name that no file declares is PyTorch's, through whatever alias or macro. */
    const unsigned needed = ADA_USES_TORCH | ADA_USES_UNSURE_NAMES;
    const bool has_no_own_names = (self->uses & (needed | ADA_USES_OWN_NAMES)) == needed;
    again = again || in_torch_scope != self->mode.in_torch_scope ||
            has_no_own_names != self->mode.has_no_own_names;
    self->mode.has_no_own_names = has_no_own_names;
    self->mode.in_torch_scope = in_torch_scope;
    if (again || pastes_across || self->spaces.length) {
        self->mode.pastes = pastes_across ? pastes : NULL;
        self->mode.spaces = &self->spaces;
        for (size_t i = 0; status == ADA_OK && i < self->done; i++) {
            status = port_file(self, ADA_ITEMS(self->files, ada_unit_file) + i);
        }
        self->mode.pastes = NULL;
        self->mode.spaces = NULL;
    }
    bool failed = self->pool.list.failed || self->files.failed || self->routes.list.failed ||
                  self->unfound.list.failed || self->detours.list.failed ||
                  self->given_macros.failed || self->search->folders.failed ||
                  self->spaces.failed || ada_pastes_failed(pastes);
    return status == ADA_OK && failed ? ADA_NO_MEMORY : status;
}

ada_status ada_unit_port(ada_unit *self) {
    return port_all(self, false);
}

const char *ada_unit_port_text(ada_unit *self, const char *lead, const char *text) {
    const char *line = ada_words_format(&self->pool, "%s%s", lead, text);
    ada_result *result = ada_result_new();
    if (!result ||
        ada_porter_port_in(self->porter, &self->mode, line, strlen(line), NULL, result) != ADA_OK) {
        self->pool.list.failed = true;
    } else if (ada_result_changed(result) && ada_text_starts(result->text, result->length, lead)) {
        text = ada_words_format(&self->pool, "%.*s", (int)(result->length - strlen(lead)),
                                result->text + strlen(lead));
    }
    self->uses |= result ? result->uses : 0;
    ada_result_free(result);
    return text;
}

ada_status ada_unit_set_stage(ada_unit *self, ada_ptx_stage stage) {
    self->mode.ptx = (ada_ptx_mode){.stage = stage, .survey = &self->survey};
    self->ptx_needs |= self->survey.needs;
    return port_all(self, true);
}

const ada_unit_file *ada_unit_at(const ada_unit *self, size_t index) {
    return index < self->done ? ADA_ITEMS(self->files, ada_unit_file) + index : NULL;
}

static void leave_to_pool(void *text) {
    (void)text;
}

void ada_unit_free(ada_unit *self) {
    for (size_t i = 0; i < self->done; i++) {
        ada_unit_file *file = ADA_ITEMS(self->files, ada_unit_file) + i;
        ada_buffer_free(&file->source);
        ada_result_free(file->ported);
    }
    tdestroy(self->seen, leave_to_pool);
    ada_pastes_free(&self->pastes);
    ada_survey_free(&self->survey);
    ada_buffer_free(&self->spaces);
    ada_buffer_free(&self->prelude);
    ada_words_free(&self->headers);
    ada_buffer_free(&self->files);
    ada_words_free(&self->routes);
    ada_words_free(&self->unfound);
    ada_words_free(&self->detours);
    ada_words_free(&self->system_folders);
    ada_buffer_free(&self->given_macros);
    ada_words_free(&self->pool);
}
