#include "port/calls.h"

#include "port/conversions.h"
#include "port/edit.h"
#include "port/hazards.h"
#include "port/lookup.h"
#include "port/scopes.h"
#include "port/warps.h"

#include <stdio.h>

enum { CALL_TOKEN_LIMIT = 256 };

/* Erases `a::b::` or `::` before the present word, as far as nothing in it has been edited. */
static void erase_qualifiers(ada_pass *self) {
    size_t distance = 2 * ada_scopes_qualifiers(self);
    distance += ada_pass_back(self, distance + 1).punct == ADA_SCOPE;
    for (; distance; distance--) {
        ada_pass_replace(self, ada_pass_back(self, distance), "");
    }
}

/* Holds if the present word, which has () after it, is CUDA's function being called: it is not
 * being declared, and is no member of a class or a namespace. */
static bool is_plain_call(const ada_pass *self) {
    ada_token before = ada_pass_back(self, 1);
    if (before.punct == ADA_SCOPE) {
        return !ada_scopes_qualifiers(self);
    }
    return before.punct != '.' && before.punct != ADA_ARROW && !ada_token_in(before, "void");
}

/* Without overlapping launches, a kernel has nothing to wait for and nobody to tell. */
void ada_calls_dependent_launch(ada_pass *self, ada_token word) {
    ada_token token = ada_pass_back(self, 0);
    ada_lexer ahead = self->lexer;
    if (ada_pass_is_being_defined(self) || ada_pass_is_asked_about(self)) {
        return;
    }
    if (ada_lexer_next(&ahead).punct != '(') {
        ada_lookup_check(self, ada_names_find(word.text, word.length), token.text, word);
        return;
    }
    if (ada_lexer_next(&ahead).punct == ')' && is_plain_call(self)) {
        erase_qualifiers(self);
        ada_pass_replace_until(self, ahead.at, "((void)0)");
        ada_pass_report(self, ADA_FIND_DEPENDENT_LAUNCH, token.text, word,
                        "has no MUSA counterpart, and becomes ((void)0)");
    }
}

/* Holds if the present word is called here, or is all that a macro stands for. */
static bool is_used_as_function(const ada_pass *self) {
    ada_token before = ada_pass_back(self, 1);
    ada_token after = ada_lexer_peek(self->lexer);
    bool starts_macro = self->in_define && self->recent->count == 3;
    if (before.kind == ADA_TOKEN_WORD && !starts_macro && !ada_token_in(before, "return else do")) {
        return false;
    }
    return after.punct == '(' || (starts_macro && after.kind == ADA_TOKEN_NEWLINE);
}

static void call_header(ada_pass *self, ada_token word, unsigned uses) {
    char name[ADA_NAME_LIMIT];
    snprintf(name, sizeof name, "torchada_%.*s", (int)word.length, word.text);
    ada_pass_replace(self, ada_pass_back(self, 0), name);
    self->result->uses |= uses;
}

void ada_calls_pose_torch(ada_pass *self, ada_token word) {
    const bool is_warp = ada_token_in(word, "warp_size");
    /* Unqualified, warp_size is more often a project's own. */
    const bool torchs = ada_scopes_qualifiers(self)
                            ? ada_token_in(ada_pass_back(self, 2), "cuda")
                            : self->in_torch_scope && is_plain_call(self) && !is_warp;
    if (!torchs || !is_used_as_function(self) ||
        (is_warp && !ada_token_in(ada_pass_back(self, 4), "at"))) {
        return;
    }
    self->reads_properties = self->reads_properties || !is_warp;
    if (ada_conversions_have_headers(self)) {
        call_header(self, word, ADA_USES_TORCH_CARDS);
    } else if (is_warp) {
        ada_warps_check_question(self, word);
    }
}

/* Finds the closing parenthesis of the present word's call, and counts the arguments. NULL if this
 * is no call, or its end is out of reach. */
static const char *find_closing(const ada_pass *self, size_t *arguments) {
    ada_lexer ahead = self->lexer;
    if (ada_lexer_next(&ahead).punct != '(') {
        return NULL;
    }
    *arguments = ada_lexer_peek(ahead).punct != ')';
    for (size_t i = 0, depth = 1; i < CALL_TOKEN_LIMIT; i++) {
        ada_token token = ada_lexer_next(&ahead);
        if (token.kind == ADA_TOKEN_END || token.kind >= ADA_TOKEN_DIRECTIVE) {
            break;
        }
        depth += ada_token_opens(token) - ada_token_closes(token);
        *arguments += depth == 1 && token.punct == ',';
        if (!depth) {
            return token.text;
        }
    }
    return NULL;
}

void ada_calls_newer_form(ada_pass *self, ada_token word) {
    static const struct {
        const char *name;
        size_t fewest, most; /* arguments */
        const char *new_name, *added;
    } forms[] = {
        {"cudaGraphInstantiate", 2, 2, "musaGraphInstantiateWithFlags", ", 0"},
        {"cudaGraphInstantiate", 3, 3, "musaGraphInstantiateWithFlags", NULL},
        {"cuGraphInstantiate", 3, 3, "muGraphInstantiateWithFlags", NULL},
        {"cudaStreamGetCaptureInfo", 4, 6, "musaStreamGetCaptureInfo_v2", NULL},
        {"cuCtxCreate", 4, 4, "muCtxCreate_v4", NULL},
        {"cudaMemPrefetchAsync", 4, 5, NULL, NULL},
        {"cudaMemAdvise", 4, 4, NULL, NULL},
        {"cudaGraphExecUpdate", 3, 3, NULL, NULL},
    };
    size_t arguments = 0;
    const bool called =
        is_used_as_function(self) && is_plain_call(self) && !ada_pass_is_being_defined(self);
    const char *closing = called ? find_closing(self, &arguments) : NULL;
    for (size_t i = 0; closing && i < ADA_COUNT(forms); i++) {
        if (!ada_token_in(word, forms[i].name) || arguments < forms[i].fewest ||
            arguments > forms[i].most) {
            continue;
        }
        if (forms[i].new_name) {
            ada_pass_replace(self, ada_pass_back(self, 0), forms[i].new_name);
        } else if (self->mode->has_prelude) {
            call_header(self, word, ADA_USES_NEWER_FORMS);
        }
        if (forms[i].added) {
            ada_pass_insert(self, closing, forms[i].added);
        }
    }
}

void ada_calls_segmented_sort(ada_pass *self, ada_token word) {
    (void)word;
    self->result->uses |= self->mode->has_prelude ? ADA_USES_SEGMENTED_SORT : 0;
}

void ada_calls_newer_type(ada_pass *self, ada_token word) {
    if (self->mode->has_prelude) {
        call_header(self, word, ADA_USES_NEWER_FORMS);
    }
}

/* As in `void *dlsym(`. */
static bool is_declared_with_pointer(const ada_pass *self) {
    return ada_pass_back(self, 1).punct == '*' && ada_token_in(ada_pass_back(self, 2), "void");
}

void ada_calls_loader(ada_pass *self, ada_token word) {
    ada_hazards_loader(self, word);
    if (self->mode->has_prelude && is_used_as_function(self) && is_plain_call(self) &&
        !ada_pass_is_being_defined(self) && !is_declared_with_pointer(self)) {
        call_header(self, word, ADA_USES_LOOKUP);
    }
}

void ada_calls_curand(ada_pass *self, ada_token word) {
    (void)word;
    if (is_used_as_function(self) && is_plain_call(self) && !ada_pass_is_being_defined(self)) {
        ada_pass_replace(self, ada_pass_back(self, 0), "murand");
    }
}

/* `cub::WarpMask<lanes>(warp)`, from its name. The SDK's CUB 1.12 lacks it. */
void ada_calls_warp_mask(ada_pass *self, ada_token word) {
    (void)word;
    ada_lexer ahead = self->lexer;
    if (ada_scopes_qualifiers(self) != 1 || !ada_token_in(ada_pass_back(self, 2), "cub") ||
        ada_lexer_next(&ahead).punct != '<') {
        return;
    }
    const ada_token lanes = ada_lexer_next(&ahead);
    char code[ADA_NAME_LIMIT + 160];
    if (lanes.length < ADA_NAME_LIMIT && ada_lexer_next(&ahead).punct == '>' &&
        ada_lexer_peek(ahead).punct == '(') {
        snprintf(code, sizeof code,
                 "[](unsigned __w) { const unsigned __n = %.*s; "
                 "return ~0U >> (32 - __n) << (__n < 32 && !(__n & (__n - 1)) ? __w * __n : 0); }",
                 (int)lanes.length, lanes.text);
        erase_qualifiers(self);
        ada_pass_replace_until(self, ahead.at, code);
    }
}

void ada_calls_autocast(ada_pass *self, ada_token word) {
    static const struct {
        const char *name;
        size_t arguments; /* of the form that means CUDA */
        const char *new_name, *added;
    } forms[] = {
        {"cached_cast", 2, NULL, ", c10::kPrivateUse1"},
        {"is_eligible", 1, NULL, ", c10::kPrivateUse1"},
        {"is_enabled", 0, "is_autocast_enabled", "c10::kPrivateUse1"},
        {"get_autocast_gpu_dtype", 0, "get_autocast_dtype", "c10::kPrivateUse1"},
    };
    bool torchs = ada_scopes_qualifiers(self)
                      ? ada_token_in(ada_pass_back(self, 2), "autocast")
                      : self->in_torch_scope && is_plain_call(self) && is_used_as_function(self) &&
                            ada_token_in(word, "cached_cast get_autocast_gpu_dtype");
    size_t arguments = 0;
    const char *closing = torchs ? find_closing(self, &arguments) : NULL;
    for (size_t i = 0; closing && i < ADA_COUNT(forms); i++) {
        if (ada_token_in(word, forms[i].name) && arguments == forms[i].arguments) {
            if (forms[i].new_name) {
                ada_pass_replace(self, ada_pass_back(self, 0), forms[i].new_name);
            }
            ada_pass_insert(self, closing, forms[i].added);
        }
    }
}

/* A build's own count fails where torch's would be 0 for want of the backend. */
static void count_cards(ada_pass *self, const char *end, const char *before, const char *after) {
    const bool is_built = self->mode->has_prelude;
    const char *count = is_built ? "torchada_device_count()" : "at::accelerator::deviceCount()";
    erase_qualifiers(self);
    ada_pass_replace_until(self, end,
                           ada_words_format(&self->pool, "%s%s%s", before, count, after));
    self->result->uses |= is_built ? ADA_USES_TORCH_BACKEND : 0;
}

void ada_calls_main(ada_pass *self, ada_token word) {
    (void)word;
    if (self->mode->has_prelude && self->includes_torch &&
        ada_token_in(ada_pass_back(self, 1), "int") && ada_lexer_peek(self->lexer).punct == '(') {
        self->result->uses |= ADA_USES_TORCH_BACKEND;
    }
}

/* `at::hasCUDA()`, from its last word. */
static void port_has_cuda(ada_pass *self, ada_token word) {
    size_t arguments = 0;
    const char *closing = find_closing(self, &arguments);
    const bool torchs =
        ada_scopes_qualifiers(self)
            ? ada_scopes_qualifiers(self) == 1 && ada_token_in(ada_pass_back(self, 2), "at torch")
            : self->in_torch_scope && is_plain_call(self) && is_used_as_function(self);
    if (closing && !arguments && torchs) {
        count_cards(self, closing + 1, "(", " > 0)");
    } else if (closing && (self->includes_torch || self->in_torch_scope)) {
        ada_pass_report(self, ADA_FIND_AMBIGUOUS_NAME, ada_pass_back(self, 0).text, word,
                        "stays; if it is PyTorch's, it is false on MUSA. Write at::hasCUDA()");
    }
}

/* `torch::cuda::synchronize()` and its kin are taken at `cuda`, before that is renamed. */
void ada_calls_frontend(ada_pass *self, ada_token word) {
    if (ada_token_in(word, "hasCUDA")) {
        port_has_cuda(self, word);
        return;
    }
    ada_lexer ahead = self->lexer;
    if (ada_scopes_qualifiers(self) != 1 || !ada_token_in(ada_pass_back(self, 2), "torch") ||
        ada_lexer_next(&ahead).punct != ADA_SCOPE) {
        return;
    }
    ada_token function = ada_lexer_next(&ahead);
    bool called = ada_lexer_next(&ahead).punct == '(';
    bool bare = called && ada_lexer_next(&ahead).punct == ')';
    if (bare && ada_token_in(function, "is_available")) {
        count_cards(self, ahead.at, "(", " > 0)");
    } else if (bare && ada_token_in(function, "device_count")) {
        count_cards(self, ahead.at, "static_cast<size_t>(", ")");
    } else if (bare && ada_token_in(function, "synchronize")) {
        erase_qualifiers(self);
        ada_pass_replace_until(self, ahead.at, "c10::musa::device_synchronize()");
        self->result->uses |= ADA_USES_TORCH_FUNCTIONS;
    } else if (ada_token_in(function,
                            "is_available device_count synchronize manual_seed manual_seed_all "
                            "cudnn_is_available")) {
        ada_pass_report(self, ADA_FIND_NO_COUNTERPART, function.text, function,
                        "is declared in torch::musa, but torch_musa does not define it");
    }
}
