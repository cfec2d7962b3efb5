#include "port/wrappers.h"

#include "port/edit.h"
#include "port/lookup.h"

enum { HEAD_TOKEN_LIMIT = 128, BODY_TOKEN_LIMIT = 1024 };

/* If the present word is a function that is being defined, moves `ahead` into its body. */
static bool enter_body(const ada_pass *self, ada_lexer *ahead) {
    ada_token before = ada_pass_back(self, 1);
    bool after_type = before.kind == ADA_TOKEN_WORD || before.punct == '*' || before.punct == '&' ||
                      before.punct == '>' || before.punct == ADA_SCOPE;
    if (!after_type || ada_lexer_next(ahead).punct != '(') {
        return false;
    }
    for (size_t i = 0, depth = 1; i < HEAD_TOKEN_LIMIT; i++) {
        ada_token token = ada_lexer_next(ahead);
        if (!depth && token.kind != ADA_TOKEN_WORD && token.punct != ADA_ARROW) {
            return token.punct == '{';
        }
        if (token.punct == ';' || token.kind == ADA_TOKEN_END) {
            break;
        }
        depth += (token.punct == '(') - (token.punct == ')');
    }
    return false;
}

/* Holds if the present word stands in a namespace or a class. */
static bool is_nested(ada_pass *self) {
    const char *here = ada_pass_back(self, 0).text;
    bool after_string = false;
    for (ada_lexer *behind = &self->braces.lexer; behind->at < here;) {
        ada_token token = ada_lexer_next(behind);
        if (behind->in_directive) {
            continue;
        }
        if (token.punct == '{') {
            /* The braces of extern "C" open no scope. */
            self->braces.depth += self->braces.depth || !after_string;
        } else if (token.punct == '}' && self->braces.depth) {
            self->braces.depth--;
        }
        after_string = token.kind == ADA_TOKEN_STRING;
    }
    return self->braces.depth || ada_pass_back(self, 1).punct == ADA_SCOPE;
}

bool ada_wrappers_port(ada_pass *self, ada_token word, const ada_name *name) {
    ada_lexer ahead = self->lexer;
    if (name->library >= ADA_LIB_THRUST || !enter_body(self, &ahead)) {
        return false;
    }
    uint8_t before = '{';
    for (size_t i = 0, depth = 1; depth && i < BODY_TOKEN_LIMIT; i++) {
        ada_token token = ada_lexer_next(&ahead);
        if (ada_token_in(token, ada_name_musa(name)) && before != '.' && before != ADA_ARROW) {
            if (!is_nested(self)) {
                ada_lookup_keep(self, word);
                ada_pass_report(
                    self, ADA_FIND_OWN_DEFINITION, ada_pass_back(self, 0).text, word,
                    "is defined here in terms of MUSA's function, and stays for the rest of "
                    "this file, or this branch of #if; all other code calls MUSA's directly");
                return true;
            }
            if (before != ADA_SCOPE) {
                ada_pass_insert(self, token.text, "::");
            }
        }
        before = token.punct;
        depth = token.kind == ADA_TOKEN_END ? 0 : depth + (before == '{') - (before == '}');
    }
    return false;
}
