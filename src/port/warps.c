#include "port/warps.h"

#include "port/conversions.h"
#include "port/edit.h"
#include "port/scopes.h"

/* For a file that has a variable of this name too, which keeps any value but the card's. */
#define EITHER "(warpSize == 128 ? 32 : warpSize)"

static bool is_type_or_specifier(ada_token token) {
    return token.kind == ADA_TOKEN_WORD &&
           !ada_token_in(token, "return case else do and or not xor bitand bitor unroll if elif");
}

static bool is_assigned(ada_lexer ahead) {
    const ada_token first = ada_lexer_next(&ahead);
    const ada_token second = ada_lexer_next(&ahead);
    const bool is_doubled = second.punct == first.punct && second.text == ada_token_end(first);
    if (first.punct == '=') {
        return !is_doubled;
    }
    if (first.punct == '<' || first.punct == '>') {
        return is_doubled && ada_lexer_next(&ahead).punct == '=';
    }
    return first.punct && strchr("+-*/%&|^", first.punct) &&
           (second.punct == '=' || (is_doubled && strchr("+-", first.punct)));
}

/* What may stand before a unary operator. */
static bool starts_operand(ada_token token) {
    return token.punct && strchr("(,=[{?:", token.punct);
}

/* As in `int &warpSize` and `++warpSize`. */
static bool follows_declarator_or_step(const ada_token back[2]) {
    const uint8_t mark = back[0].punct;
    if (mark == '&' || mark == '*') {
        return starts_operand(back[1]) ||
               ada_token_in(back[1], "int unsigned long short auto const size_t int32_t uint32_t");
    }
    return (mark == '+' || mark == '-') && back[1].punct == mark &&
           ada_token_end(back[1]) == back[0].text;
}

/* Holds where the word is no value: it is declared, assigned, initialised, captured or pointed to.
 * `ahead` is just after it. `back` has the two tokens before it, the nearest first. */
static bool names_variable(const ada_token back[2], ada_lexer ahead) {
    const uint8_t after = ada_lexer_peek(ahead).punct;
    const bool is_macro_body = ada_token_in(back[1], "define");
    const bool is_captured = back[0].punct == '[' && starts_operand(back[1]);
    return (is_type_or_specifier(back[0]) && !is_macro_body) || is_assigned(ahead) ||
           after == '(' || after == '{' || is_captured || follows_declarator_or_step(back);
}

static bool is_member(ada_token before) {
    return before.punct == '.' || before.punct == ADA_ARROW;
}

static bool has_own_variable(const ada_pass *self) {
    ada_lexer lexer = ada_lexer_start(self->source, (size_t)(self->lexer.end - self->source));
    ada_token back[2] = {{.text = ""}, {.text = ""}};
    for (ada_token token; (token = ada_lexer_next(&lexer)).kind != ADA_TOKEN_END;) {
        if (ada_token_in(token, "warpSize") && !is_member(back[0]) && names_variable(back, lexer)) {
            return true;
        }
        back[1] = back[0];
        back[0] = token;
    }
    return false;
}

/* No expression may stand in a lambda's captures, nor in a list such as `int lanes, warpSize;`. */
static bool is_in_captures(ada_lexer ahead) {
    enum { MOST_TOKENS = 64 };
    ada_token token = ada_lexer_next(&ahead);
    for (size_t i = 0; i < MOST_TOKENS &&
                       (token.punct == ',' || token.punct == '&' || token.kind == ADA_TOKEN_WORD);
         i++) {
        token = ada_lexer_next(&ahead);
    }
    const ada_token after = ada_lexer_next(&ahead);
    return token.punct == ']' &&
           (after.punct == '(' || after.punct == '{' || ada_token_in(after, "__device__ __host__"));
}

static bool is_in_declarators(const ada_pass *self) {
    const uint8_t after = ada_lexer_peek(self->lexer).punct;
    size_t commas = 0;
    size_t distance = 1;
    if (ada_pass_back(self, 1).punct != ',' || (after != ',' && after != ';')) {
        return false;
    }
    while (ada_pass_back(self, distance).punct == ',' &&
           ada_pass_back(self, distance + 1).kind == ADA_TOKEN_WORD) {
        distance += 2;
    }
    return after == ';' || (is_type_or_specifier(ada_pass_back(self, distance)) &&
                            !ada_scopes_find_opening(self, &commas));
}

/* A port's own output is left as it is. */
static bool is_in_either(const ada_pass *self, ada_token token) {
    const size_t offsets[] = {strlen("("), strlen(EITHER) - strlen("warpSize)")};
    for (size_t i = 0; i < ADA_COUNT(offsets); i++) {
        const char *start = token.text - offsets[i];
        if ((size_t)(token.text - self->source) >= offsets[i] &&
            ada_text_starts(start, (size_t)(self->lexer.end - start), EITHER)) {
            return true;
        }
    }
    return false;
}

void ada_warps_check_question(ada_pass *self, ada_token word) {
    if (!ada_conversions_have_headers(self) && !ada_pass_is_being_defined(self)) {
        ada_pass_report(self, ADA_FIND_WARP_WIDTH, ada_pass_back(self, 0).text, word,
                        "gives host code 128 on mp_21 and mp_22, while kernels have warps of 32");
    }
}

void ada_warps_port_size(ada_pass *self, ada_token word) {
    const ada_token token = ada_pass_back(self, 0);
    const ada_token back[2] = {ada_pass_back(self, 1), ada_pass_back(self, 2)};
    if (is_member(back[0])) {
        if (self->reads_properties) {
            ada_warps_check_question(self, word);
        }
        return;
    }
    if (self->in_condition || ada_scopes_qualifiers(self) || names_variable(back, self->lexer) ||
        is_in_captures(self->lexer) || is_in_declarators(self) || is_in_either(self, token)) {
        return;
    }
    if (!self->warps.asked) {
        self->warps.asked = true;
        self->warps.has_own = has_own_variable(self);
    }
    const bool is_global = back[0].punct == ADA_SCOPE;
    if (is_global && (back[1].punct == '>' || back[1].punct == ')')) {
        return; /* a member of a template */
    }
    if (is_global) {
        ada_pass_replace(self, back[0], "");
    }
    ada_pass_replace(self, token, self->warps.has_own && !is_global ? EITHER : "32");
}
