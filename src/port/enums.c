#include "port/enums.h"

#include "port/conversions.h"
#include "port/edit.h"

enum { REACH_BYTES = 4096 };

/* As in `(T)x`, `static_cast<T>(x)` and `T(x)`. */
static bool is_cast(const ada_pass *self) {
    ada_lexer ahead = self->lexer;
    const uint8_t before = ada_pass_back(self, 1).punct;
    const ada_token after = ada_lexer_next(&ahead);
    const ada_token next = ada_lexer_next(&ahead);
    if (before == '<') {
        return ada_token_in(ada_pass_back(self, 2), "static_cast");
    }
    if (before == '(' && after.punct == ')') {
        const ada_token outer = ada_pass_back(self, 2);
        const bool is_parameter = outer.kind == ADA_TOKEN_WORD && !ada_token_in(outer, "return");
        return !is_parameter &&
               (next.kind == ADA_TOKEN_WORD || next.kind == ADA_TOKEN_NUMBER || next.punct == '(');
    }
    return after.punct == '(' && next.punct != '*' && next.punct != ')';
}

/* `back` has the two tokens before a variable, the nearest first, and `ahead` is just after it. */
static bool is_taken_for_number(const ada_token back[2], ada_lexer ahead) {
    const ada_token after = ada_lexer_next(&ahead);
    const ada_token second = ada_lexer_next(&ahead);
    const bool is_compared = back[0].punct == '=' && (back[1].punct == '=' || back[1].punct == '!');
    const bool meets_number = (after.punct == '=' || after.punct == '!') && second.punct == '=' &&
                              ada_token_in(ada_lexer_next(&ahead), "0 1 2");
    const bool is_condition =
        back[0].punct == '(' && after.punct == ')' &&
        (ada_token_in(back[1], "if") || second.punct == '?') &&
        (back[1].kind != ADA_TOKEN_WORD || ada_token_in(back[1], "if return"));
    return back[0].punct == '!' || meets_number || is_condition ||
           (after.punct == '?' && !is_compared);
}

/* Looks through the variable's block, or its function if it is a parameter. */
static ada_token find_test(const ada_pass *self) {
    ada_lexer ahead = ada_lexer_limited(self->lexer, REACH_BYTES);
    const ada_token variable = ada_lexer_next(&ahead);
    ada_token back[2] = {variable, variable};
    bool is_parameter = false;
    int brackets = 0;
    int braces = 0;
    for (ada_token token; variable.kind == ADA_TOKEN_WORD &&
                          (token = ada_lexer_next(&ahead)).kind != ADA_TOKEN_END;) {
        brackets += token.punct == '(' ? 1 : 0;
        brackets -= token.punct == ')' ? 1 : 0;
        braces += token.punct == '{' ? 1 : 0;
        braces -= token.punct == '}' ? 1 : 0;
        is_parameter = is_parameter || brackets < 0;
        if (braces < 0 || (is_parameter && !braces && (token.punct == '}' || token.punct == ';'))) {
            break;
        }
        if (ada_tokens_are_alike(token, variable) && is_taken_for_number(back, ahead)) {
            return token;
        }
        back[1] = back[0];
        back[0] = token;
    }
    return (ada_token){0};
}

void ada_enums_check(ada_pass *self, ada_token word) {
    const bool is_blas = ada_text_starts(word.text, word.length, "cublas");
    if (is_blas && ada_conversions_for_cuda(self)) {
        return;
    }
    /* The library refuses a number of CUDA's, and a cast may be of one of its own. A test of one of
     * its values is wrong in silence. */
    const bool casts = is_cast(self);
    const bool is_wrong = !casts && !ada_token_in(word, "cublasGemmAlgo_t");
    const ada_token place = casts ? ada_pass_back(self, 0) : find_test(self);
    if (place.text) {
        ada_pass_report_up_to(self, is_wrong ? ADA_ERROR : ADA_WARNING, ADA_FIND_ENUM_NUMBER,
                              place.text, word,
                              "is taken for a number here, and MUSA's values are not CUDA's");
    }
}
