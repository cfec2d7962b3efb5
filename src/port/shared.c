/* nvcc runs no constructor for shared memory, and clang refuses a type that needs one. It has an
 * attribute for memory that stays as it is, but takes that for such a type only in an array. So
 * what is no array becomes a reference to the item of one. */
#include "port/shared.h"

#include "port/edit.h"
#include "port/specifiers.h"

#define UNINITIALISED " __attribute__((loader_uninitialized))"

enum { DECLARATION_BYTES = 2048, TYPE_BYTES = 4096 };

typedef struct {
    ada_pass *pass;
    bool is_extern, is_static;
    const char *lead_end; /* `static` goes here, as clang takes no alignas after it */
    ada_token type;       /* its last name, before any template arguments */
    bool is_plain;        /* the type is known to have no constructor */
    ada_buffer references;
} declaration;

static bool is_plain_type(ada_token word) {
    ada_token stem = word;
    while (stem.length && strchr("0123456789_t", stem.text[stem.length - 1]) &&
           !ada_token_in(stem, "float int uint short ushort")) {
        stem.length--;
    }
    return ada_token_in(word, "size_t signed unsigned bool") ||
           ada_token_in(stem, "float double half __half char uchar short ushort int uint long "
                              "ulong longlong ulonglong");
}

/* `body` is inside a class's braces. Holds if it has a default value or a list of initialisers, or
 * a constructor that assigns. It may hold for more, which does no harm. */
static bool initialises(ada_lexer body) {
    ada_token before = {0};
    for (size_t depth = 1; depth;) {
        const ada_token token = ada_lexer_next_in_code(&body);
        const bool is_value = token.punct == '=' && !ada_token_in(before, "operator") &&
                              !ada_token_in(ada_lexer_peek(body), "default delete");
        if (is_value || (token.punct == ':' && before.punct == ')') ||
            (token.punct == '{' && depth == 1 && before.kind == ADA_TOKEN_WORD)) {
            return true;
        }
        depth = ada_token_is_last(token) ? 0 : depth + (token.punct == '{') - (token.punct == '}');
        before = token;
    }
    return false;
}

static bool needs_constructor(const declaration *self) {
    if (ada_token_in(self->type, "pair tuple complex optional")) {
        return true;
    }
    const ada_outline *outline = ada_pass_outline(self->pass);
    const ada_definition *each;
    for (size_t i = 0; (each = ada_outline_at(outline, i)); i++) {
        if (each->is_class && ada_tokens_are_alike(each->name, self->type)) {
            return initialises(ada_lexer_limited(each->body, TYPE_BYTES));
        }
    }
    return false;
}

static void add_reference(declaration *self, ada_token name, const char *target) {
    ada_buffer_format(&self->references, " static constexpr auto &%.*s = %s;", (int)name.length,
                      name.text, target);
}

static void make_static(declaration *self) {
    if (!self->is_static && !self->is_extern) {
        ada_pass_insert(self->pass, self->lead_end, " static");
        self->is_static = true;
    }
}

static void port_single(declaration *self, ada_token name, bool is_pointer) {
    ada_pass *pass = self->pass;
    const bool is_refused =
        self->is_extern || (!self->is_plain && !is_pointer && needs_constructor(self));
    if (!is_refused || pass->in_define) {
        return;
    }
    make_static(self);
    ada_pass_replace_later(pass, name,
                           ada_words_format(&pass->pool, "%.*s_as_array%s", (int)name.length,
                                            name.text,
                                            self->is_extern ? "[]" : "[1]" UNINITIALISED));
    add_reference(self, name,
                  ada_words_format(&pass->pool, "%.*s_as_array[0]", (int)name.length, name.text));
}

/* `ahead` follows the first `[`, and is left after the last `]`. */
static void port_array(declaration *self, ada_lexer *ahead, bool is_pointer) {
    ada_lexer size = *ahead;
    const char *first_end = ada_lexer_close(ahead).text;
    /* nvcc takes an extern one for dynamic memory, whatever its size. */
    for (ada_token token; self->is_extern && (token = ada_lexer_next(&size)).text < first_end;) {
        ada_pass_replace_later(self->pass, token, "");
    }
    while (ada_lexer_peek(*ahead).punct == '[') {
        ada_lexer_next(ahead);
        ada_lexer_close(ahead);
    }
    const uint8_t next = ada_lexer_peek(*ahead).punct;
    if (!self->is_extern && !self->is_plain && !is_pointer && (next == ';' || next == ',')) {
        make_static(self);
        ada_pass_insert(self->pass, ahead->at, UNINITIALISED);
    }
}

/* `ahead` is inside the braces of a union or a struct that has no name and declares no variable. */
static void port_anonymous(declaration *self, ada_lexer ahead, ada_token closing) {
    ada_pass *pass = self->pass;
    const char *whole = ada_words_format(&pass->pool, "__torchada_shared_%zu",
                                         (size_t)(closing.text - pass->source));
    ada_pass_insert(pass, ada_token_end(closing), ada_words_format(&pass->pool, " %s", whole));
    ada_token name = {0};
    for (ada_token token; (token = ada_lexer_next_in_code(&ahead)).text < closing.text;) {
        if (token.punct == '<') {
            ada_lexer_close_angles(&ahead);
        } else if (ada_token_opens(token)) {
            ada_lexer_close(&ahead);
        } else if (token.kind == ADA_TOKEN_WORD) {
            name = token;
        } else if (name.length && (token.punct == ';' || token.punct == ',')) {
            add_reference(
                self, name,
                ada_words_format(&pass->pool, "%s.%.*s", whole, (int)name.length, name.text));
        }
    }
}

static void note_specifier(declaration *self, ada_token word) {
    self->is_extern = self->is_extern || ada_token_in(word, "extern");
    self->is_static = self->is_static || ada_token_in(word, "static");
    if (ada_token_in(word, "__device__")) { /* clang refuses it in a function */
        ada_pass_replace_later(self->pass, word, "");
    }
}

static bool is_attribute(ada_token word) {
    return ada_token_in(word, "__align__ __builtin_align__ __attribute__ alignas");
}

/* Reads up to the semicolon, and returns that; or any other token, at what it does not know. */
static ada_token read_declarators(declaration *self, ada_lexer ahead) {
    bool is_pointer = false;
    for (ada_token before = {0}, token;; before = token) {
        token = ada_lexer_next(&ahead);
        const uint8_t next = ada_lexer_peek(ahead).punct;
        if (ada_is_specifier(token)) {
            note_specifier(self, token);
        } else if (token.kind == ADA_TOKEN_WORD && next == '(' &&
                   (is_attribute(token) || ada_token_in(token, "decltype"))) {
            self->type = is_attribute(token) ? self->type : token;
            ada_lexer_next(&ahead);
            ada_lexer_close(&ahead);
            self->lead_end = self->type.length ? self->lead_end : ahead.at;
        } else if (token.kind == ADA_TOKEN_WORD && self->type.length && next == '[') {
            ada_lexer_next(&ahead);
            port_array(self, &ahead, is_pointer);
        } else if (token.kind == ADA_TOKEN_WORD && self->type.length &&
                   (next == ';' || next == ',')) {
            port_single(self, token, is_pointer);
        } else if (token.kind == ADA_TOKEN_WORD) {
            self->type = token;
            self->is_plain = is_plain_type(token);
        } else if (token.punct == '<') {
            ada_lexer_close_angles(&ahead);
        } else if (token.punct == '{' || (token.punct == '[' && next == '[')) {
            const ada_lexer inside = ahead;
            const ada_token closing = ada_lexer_close(&ahead);
            if (ada_token_in(before, "union struct") && ada_lexer_peek(ahead).punct == ';') {
                port_anonymous(self, inside, closing);
            }
        } else if (token.punct == '*' || token.punct == ',') {
            is_pointer = token.punct == '*';
        } else if (token.punct != ADA_SCOPE) {
            return token;
        }
    }
}

/* Holds if the declaration ends as this file expects, so that no edit is left half done. */
static bool ends_in_semicolon(ada_lexer ahead) {
    ada_token token;
    while (!ada_token_is_last(token = ada_lexer_next(&ahead)) && token.punct != ';' &&
           token.kind != ADA_TOKEN_DIRECTIVE && token.punct != '=' && !ada_token_closes(token)) {
        if (ada_token_opens(token)) {
            ada_lexer_close(&ahead);
        }
    }
    return token.punct == ';';
}

void ada_shared_port(ada_pass *self, ada_token word) {
    (void)word;
    const ada_lexer ahead = ada_lexer_limited(self->lexer, DECLARATION_BYTES);
    if (ada_pass_is_being_defined(self) || !ends_in_semicolon(ahead)) {
        return;
    }
    declaration found = {.pass = self, .lead_end = ahead.at};
    ada_token before;
    /* The specifiers may have an attribute or the type among them. */
    for (size_t i = 1; (before = ada_pass_back(self, i)).length && before.punct != ';' &&
                       before.punct != '{' && before.punct != '}';
         i++) {
        note_specifier(&found, before);
    }
    const ada_token end = read_declarators(&found, ahead);
    if (found.references.length && end.punct == ';') {
        ada_pass_insert(self, ada_token_end(end),
                        ada_words_add(&self->pool, found.references.data));
    }
    self->edits.failed = self->edits.failed || found.references.failed;
    ada_buffer_free(&found.references);
}
