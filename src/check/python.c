/* Reads dotted names, with what `import` bound their first part to. It does not follow values. */
#include "check/python.h"

#include "base/text.h"
#include "pysource/lexer.h"
#include "pysource/musa_use.h"

#include <stdio.h>

enum { NAME_LIMIT = 128, ALIAS_LIMIT = 32, NO_BLOCK = -1 };

static const struct {
    const char *name;
    const char *reason;
} gaps[] = {
#define GAP(name, reason) {name, reason},
#include "check/torch_cuda_gaps.def"
};

static const char nvml_packages[] = "pynvml py3nvml nvidia_smi nvitop GPUtil gpustat";
static const char nvidia_packages[] =
    "cupy cupyx pycuda tensorrt cudf cuml cudnn numba.cuda cuda.bindings cuda.core cuda.cudart "
    "cuda.cuda cuda.nvrtc nvidia.dali";

typedef struct {
    char text[NAME_LIMIT];
} dotted;

typedef struct {
    ada_pytoken name;
    dotted meaning;
} alias;

typedef struct {
    const char *source;
    ada_findings *findings;
    ada_pylexer lexer;
    ada_pytoken recent[4]; /* the present token first */
    alias aliases[ALIAS_LIMIT];
    size_t alias_count;
    bool knows_musa;
    bool decorated; /* the next definition is TorchScript */
    /* The indentation of the outermost open block of each kind. */
    long try_indent, script_indent;
} checker;

static bool is_word(ada_pytoken token, const char *list) {
    return token.kind == ADA_PYTOKEN_WORD && ada_text_in(token.text, token.length, list);
}

static bool is_sign(ada_pytoken token, const char *signs) {
    return token.kind == ADA_PYTOKEN_OPERATOR && token.text && *token.text &&
           strchr(signs, *token.text);
}

static ada_pytoken peek(const checker *self) {
    ada_pylexer ahead = self->lexer;
    return ada_pylexer_next(&ahead);
}

static ada_pytoken advance(checker *self) {
    memmove(self->recent + 1, self->recent, sizeof self->recent - sizeof *self->recent);
    return self->recent[0] = ada_pylexer_next(&self->lexer);
}

/* A string's text, from after its opening quotes to the end of the token. */
static ada_pytoken inside(ada_pytoken string) {
    const char *end = string.text + string.length;
    const char *at = string.text;
    while (*at != '"' && *at != '\'') {
        at++;
    }
    at += end - at >= 6 && at[1] == *at && at[2] == *at ? 3 : 1;
    return (ada_pytoken){string.kind, at, (size_t)(end - at)};
}

static bool is_cuda_string(ada_pytoken token) {
    if (token.kind != ADA_PYTOKEN_STRING) {
        return false;
    }
    ada_pytoken text = inside(token);
    return text.length > 4 && memcmp(text.text, "cuda", 4) == 0 &&
           (text.text[4] == '"' || text.text[4] == '\'');
}

static void report(checker *self, ada_finding_kind kind, ada_level ceiling, const char *at,
                   const char *subject, const char *text) {
    ada_findings_add(self->findings, kind, ceiling, (size_t)(at - self->source), subject,
                     strlen(subject), text);
}

/* For what fails on MUSA. A file that catches failures, or knows of MUSA, may have a way round. */
static void report_failure(checker *self, ada_finding_kind kind, const char *at,
                           const char *subject, const char *text) {
    bool guarded = self->try_indent != NO_BLOCK || self->knows_musa;
    report(self, kind, guarded ? ADA_WARNING : ADA_ERROR, at, subject, text);
}

/* For a question to which only `torchada run` answers "CUDA". */
static void report_question(checker *self, ada_finding_kind kind, const char *at,
                            const char *subject) {
    if (self->script_indent != NO_BLOCK) {
        report(self, ADA_FIND_TORCHSCRIPT, ADA_ERROR, at, subject,
               "is inside TorchScript, which does not take MUSA for CUDA");
    } else if (self->knows_musa) {
        report(self, kind, ADA_NOTE, at, subject,
               "does not take MUSA for CUDA, even under `torchada run`, as this file names MUSA");
    } else {
        report(
            self, kind, ADA_ERROR, at, subject,
            "takes MUSA for CUDA only under `torchada run`; after `import torchada` it does not");
    }
}

/* A name that outgrows the limit keeps its start, which is what gets looked at. */
static void append(dotted *self, const char *separator, ada_pytoken part) {
    size_t used = strlen(self->text);
    snprintf(self->text + used, NAME_LIMIT - used, "%s%.*s", used ? separator : "",
             (int)(part.length < NAME_LIMIT ? part.length : NAME_LIMIT), part.text);
}

/* Adds each ".part" that follows the present token. */
static void read_parts(checker *self, dotted *name) {
    for (ada_pylexer ahead = self->lexer; is_sign(ada_pylexer_next(&ahead), ".") &&
                                          ada_pylexer_next(&ahead).kind == ADA_PYTOKEN_WORD;) {
        advance(self);
        append(name, ".", advance(self));
    }
}

/* What follows "prefix." in the name, or NULL. */
static const char *after(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static bool starts_with_any(const char *name, const char *list) {
    for (const char *end = name;; end++) {
        end = strchrnul(end, '.');
        if (ada_text_in(name, (size_t)(end - name), list)) {
            return true;
        }
        if (!*end) {
            return false;
        }
    }
}

static void check_gap(checker *self, const char *name, const char *at) {
    const char *member = after(name, "torch.cuda.memory");
    member = member ? member : after(name, "torch.cuda");
    for (size_t i = 0; member && i < ADA_COUNT(gaps); i++) {
        if (starts_with_any(member, gaps[i].name)) {
            report_failure(self, ADA_FIND_TORCH_CUDA_GAP, at, name, gaps[i].reason);
        }
    }
}

/* Holds if the name is one whose every use needs NVIDIA's software. */
static bool check_package(checker *self, const char *name, const char *at) {
    if (starts_with_any(name, nvml_packages)) {
        report(self, ADA_FIND_NVML, ADA_WARNING, at, name,
               self->knows_musa
                   ? "finds no NVML, even under `torchada run`, as this file names MUSA"
                   : "finds NVML only under `torchada run`");
    } else if (starts_with_any(name, nvidia_packages)) {
        report_failure(self, ADA_FIND_NVIDIA_PACKAGE, at, name,
                       "calls NVIDIA's libraries itself, and torchada does not redirect that");
    } else {
        return false;
    }
    return true;
}

static void bind_name(checker *self, ada_pytoken name, const dotted *meaning) {
    size_t i = 0;
    while (i < self->alias_count &&
           ada_text_compare(self->aliases[i].name.text, self->aliases[i].name.length, name.text,
                            name.length) != 0) {
        i++;
    }
    bool matters = ada_text_in(meaning->text, strlen(meaning->text),
                               "torch torch.cuda torch.cuda.memory torch.cuda.is_available "
                               "torch.version torch.jit torch.jit.script torch.jit.script_method");
    if (i < self->alias_count || (matters && i < ALIAS_LIMIT)) {
        self->aliases[i] = (alias){name, *meaning};
        self->alias_count += i == self->alias_count;
    }
}

/* Reads what follows `import`. `package` is "" unless `from` named one. */
static void read_imports(checker *self, const dotted *package) {
    for (;;) {
        while (is_sign(peek(self), "(,")) {
            advance(self);
        }
        if (peek(self).kind != ADA_PYTOKEN_WORD) {
            return;
        }
        ada_pytoken first = advance(self);
        dotted name = *package;
        append(&name, ".", first);
        read_parts(self, &name);
        check_package(self, name.text, first.text);
        check_gap(self, name.text, first.text);
        if (is_word(peek(self), "as")) {
            advance(self);
            bind_name(self, advance(self), &name);
        } else if (*package->text) {
            bind_name(self, first, &name);
        }
    }
}

static void read_from(checker *self) {
    if (peek(self).kind != ADA_PYTOKEN_WORD && !is_sign(peek(self), ".")) {
        return;
    }
    /* A relative import names the project's own modules, whatever they are called. */
    dotted package = {""};
    for (; is_sign(peek(self), "."); advance(self)) {
        package = (dotted){"."};
    }
    const char *at = peek(self).text;
    if (!is_word(peek(self), "import")) {
        append(&package, "", advance(self));
        read_parts(self, &package);
    }
    if (is_word(peek(self), "import")) {
        advance(self);
        read_imports(self, check_package(self, package.text, at) ? &(dotted){"."} : &package);
    }
}

/* With the present token the `type` of `x.type`: holds if it is compared with "cuda". */
static bool is_compared_with_cuda(const checker *self) {
    ada_pylexer ahead = self->lexer;
    ada_pytoken token = ada_pylexer_next(&ahead);
    if (is_sign(token, "=!")) {
        return is_sign(ada_pylexer_next(&ahead), "=") && is_cuda_string(ada_pylexer_next(&ahead));
    }
    token = is_word(token, "not") ? ada_pylexer_next(&ahead) : token;
    if (!is_word(token, "in") || !is_sign(ada_pylexer_next(&ahead), "([{")) {
        return false;
    }
    while ((token = ada_pylexer_next(&ahead)).kind == ADA_PYTOKEN_STRING || is_sign(token, ",")) {
        if (is_cuda_string(token)) {
            return true;
        }
    }
    return false;
}

static void resolve(const checker *self, ada_pytoken first, dotted *name) {
    for (const alias *each = self->aliases; each < self->aliases + self->alias_count; each++) {
        if (ada_text_compare(each->name.text, each->name.length, first.text, first.length) == 0) {
            *name = each->meaning;
            return;
        }
    }
    append(name, "", first);
}

/* The present token starts a dotted name, or the part of one after a call or an index. */
static void read_name(checker *self) {
    ada_pytoken first = self->recent[0];
    bool member = is_sign(self->recent[1], ".");
    bool decorator = is_sign(self->recent[1], "@");
    bool after_cuda = is_sign(self->recent[1], "=") && is_sign(self->recent[2], "=!") &&
                      is_cuda_string(self->recent[3]);
    dotted name = {""};
    if (member) {
        append(&name, "", (ada_pytoken){.text = "()", .length = 2});
        append(&name, ".", first);
    } else {
        resolve(self, first, &name);
    }
    read_parts(self, &name);
    ada_pytoken last = self->recent[0];
    member = member || last.text != first.text;
    size_t length = strlen(name.text);

    if (decorator && ada_text_in(name.text, length,
                                 "torch.jit.script torch.jit.script_method torch.jit.export")) {
        self->decorated = true;
    } else if (strcmp(name.text, "torch.cuda.is_available") == 0) {
        report_question(self, ADA_FIND_CUDA_AVAILABLE, first.text, "torch.cuda.is_available()");
    } else if (starts_with_any(name.text, "torch.version.cuda") && !self->knows_musa) {
        report(self, ADA_FIND_CUDA_VERSION, ADA_ERROR, first.text, "torch.version.cuda",
               "is None on MUSA, except under `torchada run`");
    } else if (member && is_word(last, "type") && (after_cuda || is_compared_with_cuda(self))) {
        report_question(self, ADA_FIND_DEVICE_TYPE, last.text, ".type == \"cuda\"");
    } else if (member && is_word(last, "is_cuda cuda") && self->script_indent != NO_BLOCK) {
        report_question(self, ADA_FIND_TORCHSCRIPT, last.text,
                        is_word(last, "cuda") ? ".cuda()" : ".is_cuda");
    } else {
        check_gap(self, name.text, first.text);
    }
}

static void read_code(checker *self, bool in_string);

/* Reads each {expression} of an f-string as code. */
static void read_fields(checker *self, ada_pytoken text) {
    ada_pylexer outer = self->lexer;
    const char *end = text.text + text.length;
    for (const char *at = text.text; (at = memchr(at, '{', (size_t)(end - at)));) {
        if (at + 1 < end && at[1] == '{') {
            at += 2;
            continue;
        }
        self->lexer = (ada_pylexer){at, end, 0};
        read_code(self, true);
        at = self->lexer.at;
    }
    self->lexer = outer;
}

static void read_string(checker *self, bool in_string) {
    ada_pytoken string = self->recent[0];
    ada_pytoken text = inside(string);
    bool statement = self->recent[1].kind == ADA_PYTOKEN_NEWLINE || !self->recent[1].text;
    size_t word = 0;
    while (word < text.length && !strchr(" .\"'", text.text[word])) {
        word++;
    }
    if (!statement && ada_text_in(text.text, word, "nvidia-smi /usr/bin/nvidia-smi libnvidia-ml")) {
        report(self, ADA_FIND_NVML, ADA_WARNING, string.text,
               *text.text == 'l' ? "libnvidia-ml" : "nvidia-smi",
               "is on a MUSA machine only under `torchada run`");
    }
    size_t prefix = (size_t)(text.text - string.text);
    if (!in_string && (memchr(string.text, 'f', prefix) || memchr(string.text, 'F', prefix))) {
        read_fields(self, text);
        self->recent[0] = string;
    }
}

static long indent_of(const checker *self, ada_pytoken token) {
    const char *start = token.text;
    while (start > self->source && (start[-1] == ' ' || start[-1] == '\t')) {
        start--;
    }
    return token.text - start;
}

/* Closes the blocks that the line's first token is outside of, and opens the one that it starts. */
static void start_line(checker *self, ada_pytoken token) {
    long indent = indent_of(self, token);
    self->try_indent = indent <= self->try_indent ? NO_BLOCK : self->try_indent;
    self->script_indent = indent <= self->script_indent ? NO_BLOCK : self->script_indent;
    if (is_word(token, "try") && self->try_indent == NO_BLOCK) {
        self->try_indent = indent;
    } else if (is_word(token, "def class")) {
        bool opens = self->decorated && self->script_indent == NO_BLOCK;
        self->script_indent = opens ? indent : self->script_indent;
        self->decorated = false;
    }
}

/* Reads to the end of the source or, in an f-string, of the field. */
static void read_code(checker *self, bool in_string) {
    for (ada_pytoken token; (token = advance(self)).kind != ADA_PYTOKEN_END;) {
        ada_pytoken before = self->recent[1];
        bool line_start = before.kind == ADA_PYTOKEN_NEWLINE || !before.text;
        if (line_start && !in_string && token.kind != ADA_PYTOKEN_NEWLINE) {
            start_line(self, token);
        }
        if (is_word(token, "import")) {
            read_imports(self, &(dotted){""});
        } else if (is_word(token, "from") && (line_start || is_sign(before, ":;"))) {
            read_from(self);
        } else if (token.kind == ADA_PYTOKEN_WORD) {
            read_name(self);
        } else if (token.kind == ADA_PYTOKEN_STRING) {
            read_string(self, in_string);
        }
        if (in_string && !self->lexer.open_brackets) {
            return;
        }
    }
}

void ada_check_python(const char *source, size_t length, ada_findings *findings) {
    ada_musa_use use = ada_pysource_musa_use(source, length);
    checker self = {
        .source = source,
        .findings = findings,
        .lexer = {source, source + length, 0},
        .knows_musa = use.has_path,
        .try_indent = NO_BLOCK,
        .script_indent = NO_BLOCK,
    };
    read_code(&self, false);
    ada_findings_locate(findings, source, length);
}
