#include "port/launches.h"

#include "port/edit.h"

enum { SHAPE_TOKEN_LIMIT = 256 };

/* Finds the >>> of a launch. NULL if a macro would not count the arguments before it rightly. */
static const char *find_end(ada_lexer ahead) {
    size_t parentheses = 0;
    size_t others = 0; /* the braces, square brackets and possible templates that are open */
    for (size_t i = 0; i < SHAPE_TOKEN_LIMIT; i++) {
        ada_token token = ada_lexer_next(&ahead);
        if (token.kind == ADA_TOKEN_END || token.kind >= ADA_TOKEN_DIRECTIVE) {
            break;
        }
        parentheses += (token.punct == '(') - (token.punct == ')');
        if (parentheses) {
            continue;
        }
        size_t left = (size_t)(ahead.end - token.text);
        if (ada_text_starts(token.text, left, ">>>") &&
            !ada_text_starts(token.text, left, ">>>>")) {
            return token.text;
        }
        if (ada_text_starts(token.text, left, "<<")) {
            ada_lexer_next(&ahead);
        } else if (token.punct == '<' || token.punct == '{' || token.punct == '[') {
            others++;
        } else if (others && (token.punct == '>' || token.punct == '}' || token.punct == ']')) {
            others--;
        } else if (others && token.punct == ',') {
            break;
        }
    }
    return NULL;
}

void ada_launches_port(ada_pass *self) {
    ada_token first = ada_pass_back(self, 2);
    if (first.punct != '<' || ada_pass_back(self, 1).punct != '<' ||
        self->lexer.at - first.text != strlen("<<<") ||
        ada_token_in(ada_pass_back(self, 3), "operator")) {
        return;
    }
    const char *end = find_end(self->lexer);
    if (end) {
        ada_pass_insert(self, self->lexer.at, "__torchada_launch(");
        ada_pass_insert(self, end, ")");
        self->result->uses |= ADA_USES_PRELUDE;
    } else {
        first.length = (uint32_t)(self->lexer.at - first.text);
        ada_pass_report(self, ADA_FIND_DEFAULT_STREAM, first.text, first,
                        "starts a launch that --default-stream per-thread cannot reach, so stream "
                        "0 is the legacy stream here; put each of its arguments in parentheses");
    }
}
