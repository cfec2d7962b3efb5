#include "check/project.h"

#include "base/words.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const ada_project_file *file;
    const char *key; /* its path, after the project's name */
    size_t base; /* the length of the folder that its absolute imports start from, with a slash */
    ada_level ceiling;
    bool in_package, reached;
} member;

typedef struct {
    member *members; /* by key */
    size_t count;
    size_t root; /* the length of the project's name, with a slash */
    member **queue;
    size_t queued;
} project;

static int by_key(const void *left, const void *right) {
    return strcmp(((const member *)left)->key, ((const member *)right)->key);
}

static member *find(const project *self, ada_span start, const char *end) {
    char key[PATH_MAX];
    int length = snprintf(key, sizeof key, "%.*s%s", (int)start.length, start.text, end);
    return length < PATH_MAX
               ? bsearch(&(member){.key = key}, self->members, self->count, sizeof(member), by_key)
               : NULL;
}

static bool is_python(const member *self) {
    return self->file->kind == ADA_KIND_PYTHON || self->file->kind == ADA_KIND_SETUP_PY ||
           self->file->kind == ADA_KIND_NOTEBOOK;
}

ada_level ada_project_ceiling(const char *path) {
    ada_level ceiling = ADA_ERROR;
    ada_span rest = ada_span_of(path);
    while (memchr(rest.text, '/', rest.length)) {
        ada_span folder = ada_span_cut(&rest, "/");
        if (ada_span_like(folder, "test tests testing unittests *_tests .github .ci ci")) {
            return ADA_NOTE;
        }
        if (ada_span_like(folder,
                          "example examples samples demo demos doc docs tutorial tutorials bench "
                          "benchmark benchmarks tools scripts third_party third-party 3rdparty "
                          "cutlass")) {
            ceiling = ADA_WARNING;
        }
    }
    bool python_test =
        ada_span_like(rest, "test_* *_test.py conftest.py") && ada_span_like(rest, "*.py");
    return python_test ? ADA_NOTE : ceiling;
}

static void place(const project *self, member *each) {
    const char *start = each->key;
    const char *slash = strchr(start, '/');
    while (slash && !find(self, ada_span_between(each->key, slash), "/__init__.py")) {
        start = slash + 1;
        slash = strchr(start, '/');
    }
    each->in_package = slash;
    each->base = (size_t)(start - each->key);
    each->ceiling = ada_project_ceiling(each->file->path);
}

static void reach(project *self, member *each) {
    if (each && !each->reached) {
        each->reached = true;
        self->queue[self->queued++] = each;
    }
}

/* Returns whether the name's first part is a module in `folder`. With `follow`, reaches it, and
 * those that its other parts name. */
static bool resolve(project *self, ada_span folder, ada_span name, bool follow) {
    char path[PATH_MAX];
    if (folder.length + name.length + 1 >= sizeof path) {
        return false;
    }
    char *end = mempcpy(path, folder.text, folder.length);
    bool found = false;
    for (bool first = true; name.length && (first || follow); first = false) {
        ada_span part = ada_span_cut(&name, ".");
        end = mempcpy(end, part.text, part.length);
        member *module = find(self, ada_span_between(path, end), "/__init__.py");
        module = module ? module : find(self, ada_span_between(path, end), ".py");
        found = first ? module != NULL : found;
        reach(self, follow ? module : NULL);
        *end++ = '/';
    }
    return found;
}

static bool resolve_absolute(project *self, const member *from, ada_span name, bool follow) {
    char sources[PATH_MAX];
    snprintf(sources, sizeof sources, "%.*ssrc/", (int)self->root, from->key);
    const ada_span folders[] = {
        {from->key, from->base}, {from->key, self->root}, ada_span_of(sources), {"", 0}};
    /* A folder that is a package is not on the path, unless a script in it is run. */
    bool root_on_path = from->base || from->file->imports->has_main;
    for (size_t i = 0; i < ADA_COUNT(folders); i++) {
        if ((i != 1 || root_on_path) && resolve(self, folders[i], name, follow)) {
            return true;
        }
    }
    return false;
}

static void follow_import(project *self, const member *from, const char *name) {
    size_t dots = strspn(name, ".");
    if (!dots) {
        resolve_absolute(self, from, ada_span_of(name), true);
        return;
    }
    ada_span folder = ada_span_of(from->key);
    for (size_t up = 0; up < dots && folder.length; up++) {
        folder.length--;
        folder.length -= ada_span_after_last(folder, '/').length;
    }
    resolve(self, folder, ada_span_of(name + dots), true);
}

/* What a user starts or imports: a script, or the top of a package. */
static bool is_entry(const project *self, const member *each) {
    const char *slash = strchr(each->key + each->base, '/');
    bool at_root = !strchr(each->key + self->root, '/');
    return is_python(each) && each->ceiling == ADA_ERROR &&
           (!each->in_package || ada_word_in(slash, "/__init__.py /__main__.py") ||
            each->file->kind != ADA_KIND_PYTHON || (at_root && each->file->imports->has_main));
}

static void follow_imports(project *self) {
    for (member *each = self->members; each < self->members + self->count; each++) {
        reach(self, is_entry(self, each) ? each : NULL);
    }
    for (size_t next = 0; next < self->queued; next++) {
        const member *from = self->queue[next];
        const ada_buffer *names = &from->file->imports->names;
        for (size_t at = 0; at < names->length; at += strlen(names->data + at) + 1) {
            follow_import(self, from, names->data + at);
        }
    }
}

typedef struct {
    project *all;
    const member *file;
    ada_level ceiling;
} scales;

static bool weigh_finding(ada_finding *finding, void *context) {
    const scales *self = context;
    ada_review_lower(finding, self->ceiling);
    if (finding->in_function && self->file->in_package) {
        ada_review_lower(finding, finding->imported ? ADA_NOTE : ADA_WARNING);
    }
    return !finding->imported || !resolve_absolute(self->all, self->file,
                                                   ada_span_of(finding->diagnostic.subject), false);
}

static bool has_build_file(const project *self) {
    ada_span root = {self->members->key, self->root};
    return find(self, root, "setup.py") || find(self, root, "CMakeLists.txt") ||
           find(self, root, "Makefile") || find(self, root, "meson.build");
}

static void weigh(project *self) {
    bool only_tests = true;
    bool has_package = false;
    for (member *each = self->members; each < self->members + self->count; each++) {
        place(self, each);
        has_package |= each->in_package;
        only_tests =
            only_tests && (each->ceiling == ADA_NOTE || each->file->kind <= ADA_KIND_UNKNOWN);
    }
    for (member *each = self->members; only_tests && each < self->members + self->count; each++) {
        each->ceiling = ADA_ERROR;
    }
    follow_imports(self);
    bool built = has_build_file(self);
    for (member *each = self->members; each < self->members + self->count; each++) {
        /* Sources that come with a package and no build are compiled when a feature needs them. */
        bool source = each->file->kind == ADA_KIND_SOURCE || each->file->kind == ADA_KIND_TEMPLATE;
        bool on_demand = source ? has_package && !built : each->in_package && is_python(each);
        ada_level ceiling = on_demand && each->ceiling == ADA_ERROR ? ADA_WARNING : each->ceiling;
        scales context = {self, each, each->reached ? ADA_ERROR : ceiling};
        ada_findings_filter(each->file->findings, weigh_finding, &context);
    }
}

bool ada_project_weigh(const char *name, const ada_project_file *files, size_t count) {
    ada_words keys = {0};
    project self = {.members = calloc(count + 1, sizeof(member)),
                    .count = count,
                    .root = strlen(name) + 1,
                    .queue = (member **)calloc(count + 1, sizeof(member *))};
    for (size_t i = 0; self.members && i < count; i++) {
        self.members[i] = (member){.file = &files[i],
                                   .key = ada_words_format(&keys, "%s/%s", name, files[i].path)};
    }
    bool ready = self.members && self.queue && !keys.list.failed;
    if (ready && count) {
        qsort(self.members, count, sizeof(member), by_key);
        weigh(&self);
    }
    free(self.members);
    free((void *)self.queue);
    ada_words_free(&keys);
    return ready;
}
