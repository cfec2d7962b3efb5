#include "port/statics.h"

#include "port/edit.h"

/* What has been read of one declaration outside any function or class. */
typedef struct {
    bool is_static, is_on_device, is_other;
    bool opens_scope; /* if braces follow */
    bool in_value;
    ada_token last_word;
    ada_buffer names; /* of ada_token */
} declaration;

static void read_word(declaration *self, ada_token word, ada_lexer *lexer) {
    self->is_static = self->is_static || ada_token_in(word, "static");
    self->is_on_device = self->is_on_device || ada_token_in(word, "__device__ __constant__");
    self->is_other = self->is_other || ada_token_in(word, "template __shared__ constexpr operator");
    self->opens_scope = self->opens_scope || ada_token_in(word, "namespace");
    if (ada_token_in(word, "__align__ __attribute__ alignas decltype")) {
        ada_lexer_next_in_code(lexer);
        ada_lexer_close(lexer);
    } else if (!self->in_value) {
        self->last_word = word;
    }
}

static void end_declarator(declaration *self) {
    if (self->last_word.length) {
        ada_buffer_add(&self->names, &self->last_word, sizeof self->last_word);
    }
    self->last_word.length = 0;
    self->in_value = false;
}

static void add_uses(ada_pass *pass, const declaration *self, ada_token end) {
    if (!self->is_static || !self->is_on_device || self->is_other) {
        return;
    }
    ADA_EACH_ITEM(const ada_token, name, self->names) {
        const char *use = ada_words_format(
            &pass->pool,
            " __attribute__((unused)) static inline void __torchada_use_%.*s() { (void)&%.*s; }",
            (int)name->length, name->text, (int)name->length, name->text);
        ada_pass_insert(pass, ada_token_end(end), use);
    }
}

/* Returns whether the token ends the declaration. */
static bool read_mark(ada_pass *pass, declaration *self, ada_token mark, ada_lexer *lexer) {
    if (mark.punct == ';' || mark.punct == ',') {
        end_declarator(self);
    }
    if (mark.punct == ';') {
        add_uses(pass, self, mark);
        return true;
    }
    if (mark.punct == '}' || (mark.punct == '{' && self->opens_scope)) {
        return true;
    }
    self->in_value = self->in_value || mark.punct == '=';
    self->is_other = self->is_other || (mark.punct == '(' && !self->in_value);
    if (mark.punct == '<') {
        ada_lexer_close_angles(lexer);
    } else if (ada_token_opens(mark)) {
        ada_lexer_close(lexer);
    }
    return mark.punct == '{' && self->is_other;
}

void ada_statics_port(ada_pass *self) {
    ada_lexer lexer = self->lexer;
    declaration found = {0};
    for (ada_token token; (token = ada_lexer_next_in_code(&lexer)).kind != ADA_TOKEN_END;) {
        if (token.kind == ADA_TOKEN_WORD) {
            read_word(&found, token, &lexer);
        } else if (token.kind == ADA_TOKEN_STRING) {
            found.opens_scope = !found.in_value && ada_lexer_peek(lexer).punct == '{';
        } else if (read_mark(self, &found, token, &lexer)) {
            self->edits.failed = self->edits.failed || found.names.failed;
            ada_buffer_free(&found.names);
            found = (declaration){0};
        }
    }
    ada_buffer_free(&found.names);
}
