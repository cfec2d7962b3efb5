#include "port/directives.h"

#include "port/edit.h"
#include "port/lookup.h"
#include "ptx/headers.h"

/* Adds what a header becomes to `ported`, if it changes. */
static void port_header(ada_pass *self, const ada_include *include, const char *at,
                        ada_buffer *ported) {
    ada_token subject = {.text = include->name, .length = (uint32_t)strlen(include->name)};
    const ada_rule *rule =
        ada_rules_match_header(&self->porter->rules, subject.text, subject.length);
    if (rule) {
        ada_buffer_add_text(ported, rule->to);
        return;
    }
    const ada_name *name = ada_names_find_header(subject.text, subject.length);
    if (!name || (name->library == ADA_LIB_CUTLASS && ada_lookup_has_own_cutlass(self))) {
        return;
    }
    ada_header_owner owner = ada_lookup_owner(self, include->name, include->angled);
    if (owner == ADA_HEADER_UNSURE) {
        ada_pass_report(self, ADA_FIND_AMBIGUOUS_INCLUDE, at, subject,
                        "stays: it is one of CUDA's headers, but the project has a file of that "
                        "name in another folder");
    }
    if (owner != ADA_HEADER_FOREIGN) {
        return;
    }
    self->result->uses |= ADA_USES_CUDA_HEADER;
    self->result->uses |= name->library == ADA_LIB_TORCH ? ADA_USES_TORCH_CUDA : 0;
    self->includes_libcudacxx |= ada_text_starts(subject.text, subject.length, "cuda/");
    if (!include->probe) {
        ada_lookup_check(self, name, at, subject);
    }
    if (name->kind == ADA_NAME_HEADER) {
        ada_buffer_format(ported, "%s%s", ada_name_musa(name), subject.text + name->length);
    }
}

/* Lists the include whose header is `token`, and ports it. */
static void add_include(ada_pass *self, ada_token token, ada_include include) {
    char room[ADA_SPELLING_LIMIT];
    ada_token name = ada_token_spelling(token, room);
    include.computed = token.kind == ADA_TOKEN_WORD;
    include.angled = *token.text == '<';
    self->result->uses |= include.computed ? ADA_USES_COMPUTED : 0;
    self->result->uses |= include.computed || include.next ? ADA_USES_HIDDEN_LOOKUP : 0;
    size_t fence = include.computed ? 0 : 1;
    /* One block holds the name, then the ported name if that differs. */
    ada_buffer names = {0};
    ada_buffer_add(&names, name.text + fence, name.length - 2 * fence);
    ada_buffer *ported = &self->scratch;
    ported->length = 0;
    if (names.failed || !ada_buffer_add(ported, token.text, 1)) {
        self->result->includes.failed = true;
        ada_buffer_free(&names);
        return;
    }
    include.name = names.data;
    const char *slash = memchr(names.data, '/', names.length);
    if (slash && ada_text_in(names.data, (size_t)(slash - names.data), "torch ATen c10")) {
        self->includes_torch = true;
        self->result->uses |= ADA_USES_TORCH;
    }
    self->result->uses |= ada_word_in(names.data, "omp.h") ? ADA_USES_OPENMP : 0;
    self->result->uses |= strstr(names.data, "nvToolsExtCudaRt.h") ? ADA_USES_PROFILER_NAMES : 0;
    self->result->uses |= ada_ptx_is_header(names.data) ? ADA_USES_PTX_HEADERS : 0;
    if (!include.computed && !self->native) {
        port_header(self, &include, token.text, ported);
    }
    size_t second = 0;
    if (ported->length > 1 && strcmp(ported->data + 1, names.data) != 0) {
        second = names.length + 1;
        ada_buffer_format(&names, "%c%s", '\0', ported->data + 1);
        ada_buffer_add(ported, include.angled ? ">" : "\"", 1);
        ada_pass_replace(self, token, ported->data);
    }
    include.name = names.data;
    include.ported = names.data + second;
    self->result->includes.failed |= names.failed;
    if (!ada_buffer_add(&self->result->includes, &include, sizeof include)) {
        ada_buffer_free(&names);
    }
}

static void read_include(ada_pass *self, ada_lexer ahead, ada_include include) {
    ada_token token = ada_lexer_next_header(&ahead);
    if (token.kind == ADA_TOKEN_STRING) {
        self->lexer = ahead;
    }
    if (token.kind == ADA_TOKEN_STRING || token.kind == ADA_TOKEN_WORD) {
        add_include(self, token, include);
    }
}

void ada_directives_probe(ada_pass *self, ada_token word) {
    ada_lexer ahead = self->lexer;
    if (!ahead.in_directive || ada_pass_is_asked_about(self)) {
        return;
    }
    /* In a macro, it searches from the file that uses the macro. */
    self->result->uses |= self->in_define ? ADA_USES_HIDDEN_LOOKUP : 0;
    if (ada_lexer_next(&ahead).punct == '(') {
        read_include(
            self, ahead,
            (ada_include){.probe = true, .next = ada_token_in(word, "__has_include_next")});
    }
}

void ada_directives_openmp(ada_pass *self, ada_token word) {
    (void)word;
    self->result->uses |= self->lexer.in_directive ? ADA_USES_OPENMP : 0;
}

/* Ports `<cuda_fp16.h>` where a macro may hand it on to #include or __has_include. */
static void port_angled(ada_pass *self, ada_lexer ahead) {
    ada_token header = ada_lexer_next_header(&ahead);
    if (header.kind == ADA_TOKEN_STRING && *header.text == '<' &&
        ada_names_find_header(header.text + 1, header.length - 2)) {
        self->lexer = ahead;
        add_include(self, header, (ada_include){.probe = true});
    }
}

void ada_directives_punctuation(ada_pass *self, ada_token mark) {
    ada_token before = ada_pass_back(self, 1);
    if (mark.punct == '<' && self->in_define && self->recent->count == 3) {
        ada_lexer from_mark = self->lexer;
        from_mark.at = mark.text;
        port_angled(self, from_mark);
    } else if (mark.punct == '(' && self->in_condition && self->recent->count > 2 &&
               before.kind == ADA_TOKEN_WORD && !ada_token_in(before, "defined and or not") &&
               !ada_text_starts(before.text, before.length, "__has_") &&
               ada_lexer_peek(self->lexer).kind != ADA_TOKEN_NUMBER) {
        /* This macro, from wherever it comes, may be __has_include. */
        self->result->uses |= ADA_USES_HIDDEN_LOOKUP;
        port_angled(self, self->lexer);
    }
}

/* The word as it would be after porting. */
static ada_token ported_word(ada_token word) {
    const ada_name *name = ada_names_find(word.text, word.length);
    if (name && name->kind == ADA_NAME_PLAIN) {
        word.text = ada_name_musa(name);
        word.length = (uint32_t)strlen(word.text);
    }
    return word;
}

/* Holds for `#define cudaFree musaFree` and its like, from a project that has its own layer for
 * MUSA. Ported, it would define the SDK's name as itself, and hide the SDK's macro of that name. */
static bool would_define_itself(const ada_pass *self) {
    ada_lexer ahead = self->lexer;
    ada_token name = ada_lexer_next(&ahead);
    if (name.kind != ADA_TOKEN_WORD) {
        return false;
    }
    ada_token body = ada_lexer_next(&ahead);
    if (body.punct == '(' && body.text == ada_token_end(name)) {
        while (body.kind != ADA_TOKEN_NEWLINE && body.punct != ')') {
            body = ada_lexer_next(&ahead);
        }
    }
    while (body.punct == '(' || body.punct == ')') {
        body = ada_lexer_next(&ahead);
    }
    return body.kind == ADA_TOKEN_WORD && !ada_tokens_are_alike(name, body) &&
           ada_tokens_are_alike(ported_word(name), ported_word(body));
}

static void skip_directive(ada_pass *self) {
    while (ada_lexer_next(&self->lexer).kind != ADA_TOKEN_NEWLINE) {
    }
    ada_directives_end(self);
}

void ada_directives_begin(ada_pass *self) {
    self->recent = &self->directive;
    self->recent->count = 0;
    ada_token name = ada_lexer_next(&self->lexer);
    if (self->kept.length && ada_token_in(name, "else elif elifdef elifndef endif")) {
        ada_lookup_leave_branch(self);
    }
    self->definition = self->lexer;
    ada_conditions_begin(&self->conditions, name, self->lexer);
    if (self->mode->ptx.stage == ADA_PTX_CHECKING) {
        ada_conditions_begin(&self->unasked, name, self->lexer);
    }
    ada_pass_remember(self, name);
    self->in_define = ada_token_in(name, "define");
    self->in_condition = ada_token_in(name, "if ifdef ifndef elif elifdef elifndef");
    if (name.kind == ADA_TOKEN_NEWLINE) {
        ada_directives_end(self);
    } else if (ada_token_in(name, "include include_next import")) {
        read_include(self, self->lexer, (ada_include){.next = ada_token_in(name, "include_next")});
    } else if (ada_token_in(name, "error warning") ||
               (self->in_define && would_define_itself(self))) {
        skip_directive(self);
    }
}

void ada_directives_end(ada_pass *self) {
    ada_conditions_end(&self->conditions);
    ada_conditions_end(&self->unasked);
    self->recent = &self->code;
    self->loading = self->loading && !self->in_define;
    self->in_define = self->in_condition = false;
}
