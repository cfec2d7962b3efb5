#include "port/autos.h"

#include "port/edit.h"
#include "port/specifiers.h"

enum { NAME_LIMIT = 16, SCOPE_BYTES = 16 * 1024 };

typedef struct {
    ada_token names[NAME_LIMIT];
    bool captured[NAME_LIMIT];
    size_t count;
} binding;

static void note_use(binding *self, ada_token token, ada_token before) {
    const bool is_member = before.punct == '.' || before.punct == ADA_ARROW;
    for (size_t i = 0; token.kind == ADA_TOKEN_WORD && !is_member && i < self->count; i++) {
        self->captured[i] = self->captured[i] || ada_tokens_are_alike(token, self->names[i]);
    }
}

/* After any other token, a square bracket is a subscript. */
static bool may_precede_lambda(ada_token before) {
    return (before.punct && before.punct != ')' && before.punct != ']') ||
           ada_token_in(before, "return");
}

/* Reads to the end of the present block. */
static void find_captures(binding *self, ada_lexer ahead) {
    size_t depth = 1;
    size_t lambda_depth = 0; /* of the block that the outermost open lambda stands in, or 0 */
    for (ada_token before = {.punct = ';'}, token; depth; before = token) {
        token = ada_lexer_next_in_code(&ahead);
        if (!lambda_depth && token.punct == '[' && may_precede_lambda(before)) {
            lambda_depth = depth;
        } else if (lambda_depth) {
            note_use(self, token, before);
        }
        depth = ada_token_is_last(token) ? 0 : depth + (token.punct == '{') - (token.punct == '}');
        if ((token.punct == '}' || token.punct == ';') && depth == lambda_depth) {
            lambda_depth = 0;
        }
    }
}

/* Moves from the binding's `]` to where its names can be used: after its semicolon, or inside the
 * braces of its loop. Returns false if it has neither. */
static bool enter_scope(ada_lexer *ahead) {
    const bool is_loop = ada_lexer_peek(*ahead).punct == ':';
    for (ada_token token; !ada_token_is_last(token = ada_lexer_next_in_code(ahead));) {
        if (ada_token_opens(token)) {
            ada_lexer_close(ahead);
        } else if (token.punct == ';' || ada_token_closes(token)) {
            return is_loop ? ada_lexer_next(ahead).punct == '{' : token.punct == ';';
        }
    }
    return false;
}

/* The name becomes a reference to the binding, and a lambda can capture that. */
static void port_binding(ada_pass *self, ada_lexer ahead) {
    binding found = {0};
    ada_token mark = {.punct = ','};
    while (mark.punct == ',' && found.count < NAME_LIMIT) {
        found.names[found.count++] = ada_lexer_next(&ahead);
        mark = ada_lexer_next(&ahead);
    }
    const size_t lead = ada_token_in(ada_pass_back(self, 1), "const") ? 2 : 1;
    const bool in_condition =
        ada_pass_back(self, lead).punct == '(' && ada_lexer_peek(ahead).punct != ':';
    if (mark.punct != ']' || in_condition || !enter_scope(&ahead)) {
        return;
    }
    find_captures(&found, ahead);
    for (size_t i = 0; i < found.count; i++) {
        const ada_token name = found.names[i];
        if (found.captured[i]) {
            ada_pass_replace_later(
                self, name,
                ada_words_format(&self->pool, "%.*s_bound", (int)name.length, name.text));
            ada_pass_insert(self, ahead.at,
                            ada_words_format(&self->pool, " auto &%.*s = %.*s_bound;",
                                             (int)name.length, name.text, (int)name.length,
                                             name.text));
        }
    }
}

/* Host code often has variables of its own with these names. */
static bool is_declared_here(ada_pass *self, ada_token name) {
    for (ada_lexer lexer = ada_lexer_start(self->source, (size_t)(name.text - self->source));;) {
        const char *found =
            memmem(lexer.at, (size_t)(lexer.end - lexer.at), name.text, name.length);
        if (!found) {
            return false;
        }
        lexer.at = found + name.length;
        const uint8_t next = ada_lexer_peek(lexer).punct;
        if (next && strchr("=({,)", next)) {
            return true;
        }
    }
}

static void port_copy(ada_pass *self, ada_lexer ahead) {
    if (ada_lexer_next(&ahead).punct != '=') {
        return;
    }
    const ada_token value = ada_lexer_next(&ahead);
    const bool is_index = ada_token_in(value, "threadIdx blockIdx");
    if (ada_lexer_next(&ahead).punct == ';' && self->conditions.device_source &&
        (is_index || (ada_token_in(value, "blockDim gridDim") && !is_declared_here(self, value)))) {
        ada_pass_replace(self, ada_pass_back(self, 0), is_index ? "uint3" : "dim3");
    }
}

static bool is_inside_function(ada_pass *self, const char *at) {
    const ada_definition *each;
    for (size_t i = 0; (each = ada_outline_at(ada_pass_outline(self), i)); i++) {
        if (each->has_body && !each->is_class && each->body.at <= at && at < each->body.end) {
            return true;
        }
    }
    return false;
}

/* clang copies a constexpr variable that other objects can see to the device, and there a reference
 * to a host function does not link. */
static void port_reference(ada_pass *self) {
    const char *at = ada_pass_back(self, 0).text;
    bool is_constexpr = false;
    for (size_t i = 1; ada_is_specifier(ada_pass_back(self, i)); i++) {
        if (!ada_token_in(ada_pass_back(self, i), "const constexpr")) {
            return;
        }
        is_constexpr = is_constexpr || ada_token_in(ada_pass_back(self, i), "constexpr");
    }
    if (is_constexpr && self->conditions.device_source && !self->in_define &&
        !is_inside_function(self, at)) {
        ada_pass_replace(self, ada_pass_back(self, 0), "static auto");
    }
}

void ada_autos_port(ada_pass *self, ada_token word) {
    (void)word;
    ada_lexer ahead = ada_lexer_limited(self->lexer, SCOPE_BYTES);
    ada_token next = ada_lexer_next(&ahead);
    if (next.kind == ADA_TOKEN_WORD && !ada_token_in(next, "const")) {
        port_copy(self, ahead);
        return;
    }
    while (next.punct == '&' || ada_token_in(next, "const")) {
        next = ada_lexer_next(&ahead);
    }
    if (next.punct == '[') {
        port_binding(self, ahead);
    } else if (next.kind == ADA_TOKEN_WORD && ada_lexer_peek(self->lexer).punct == '&' &&
               ada_lexer_peek(ahead).punct == '=') {
        port_reference(self);
    }
}
