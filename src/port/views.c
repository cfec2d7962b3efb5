#include "port/views.h"

#include "port/edit.h"

enum { CALL_BYTES = 1024 };

static const char copying[] = "[](const auto &__view) { auto __own = make_tensor_like(__view); "
                              "copy(__view, __own); return __own; }(";

/* Holds if the function around the name declares it in its body, and not as a reference. */
static bool is_local(ada_pass *self, ada_token name) {
    const ada_definition *each;
    for (size_t i = 0; (each = ada_outline_at(ada_pass_outline(self), i)); i++) {
        if (each->is_class || !each->has_body || name.text < each->body.at ||
            name.text >= each->body.end) {
            continue;
        }
        ada_lexer body = each->body;
        for (ada_token before = {0}, token;
             (token = ada_lexer_next_in_code(&body)).text < name.text; before = token) {
            if (ada_tokens_are_alike(token, name)) {
                const uint8_t next = ada_lexer_peek(body).punct;
                return (before.kind == ADA_TOKEN_WORD || before.punct == '>') && next &&
                       strchr("=;{(", next);
            }
        }
    }
    return false;
}

/* Moves past a name and any namespace before it, and returns the name. */
static ada_token read_name(ada_lexer *ahead) {
    const ada_token name = ada_lexer_next(ahead);
    if (ada_lexer_peek(*ahead).punct != ADA_SCOPE) {
        return name;
    }
    ada_lexer_next(ahead);
    return ada_lexer_next(ahead);
}

/* The variable in `make_tensor(make_rmem_ptr<T>(&variable)`, or an empty token. */
static ada_token read_viewed(ada_lexer *ahead) {
    if (!ada_token_in(read_name(ahead), "make_tensor") || ada_lexer_next(ahead).punct != '(' ||
        !ada_token_in(read_name(ahead), "make_rmem_ptr")) {
        return (ada_token){0};
    }
    if (ada_lexer_peek(*ahead).punct == '<') {
        ada_lexer_next(ahead);
        ada_lexer_close_angles(ahead);
    }
    const bool opens = ada_lexer_next(ahead).punct == '(';
    const bool takes_address = opens && ada_lexer_next(ahead).punct == '&';
    const ada_token name = ada_lexer_next(ahead);
    return takes_address && ada_lexer_next(ahead).punct == ')' ? name : (ada_token){0};
}

void ada_views_port(ada_pass *self, ada_token word) {
    (void)word;
    const size_t distance = ada_pass_back(self, 1).punct == ADA_SCOPE ? 2 : 0;
    const char *start = ada_pass_back(self, distance).text;
    if (!ada_token_in(ada_pass_back(self, distance + 1), "return") || start < self->copied) {
        return;
    }
    ada_lexer ahead = ada_lexer_limited(self->lexer, CALL_BYTES);
    ahead.at = start;
    const ada_token name = read_viewed(&ahead);
    if (name.kind != ADA_TOKEN_WORD) {
        return;
    }
    const ada_token closing = ada_lexer_close(&ahead);
    if (closing.punct == ')' && is_local(self, name)) {
        ada_pass_insert(self, start, copying);
        ada_pass_insert(self, ada_token_end(closing), ")");
    }
}
