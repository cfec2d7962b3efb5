/* Decides what becomes of a word: the table's name, a number, or the work of another handler. */
#include "port/pass.h"

#include <stdio.h>

/* mp_31, mp_22 and mp_21 stand for sm_90, sm_80 and sm_70. In the host's pass neither macro is
 * defined, and #if reads both as 0. */
static const char architecture[] =
    "(__MUSA_ARCH__ >= 310 ? 900 : __MUSA_ARCH__ >= 220 ? 800 : __MUSA_ARCH__ ? 700 : 0)";

/* Holds if the present word stands just after a directive in `list`. */
static bool follows_directive(const ada_pass *self, const char *list) {
    return self->lexer.in_directive && self->recent->count == 2 &&
           ada_token_in(ada_pass_back(self, 1), list);
}

/* Holds if the source asks whether the present word is a macro, and not for its value. */
static bool is_asked_about(const ada_pass *self) {
    size_t distance = ada_pass_back(self, 1).punct == '(' ? 2 : 1;
    return ada_token_in(ada_pass_back(self, distance), "defined") ||
           follows_directive(self, "ifdef ifndef elifdef elifndef");
}

static bool is_being_defined(const ada_pass *self) {
    return follows_directive(self, "define undef");
}

/* What follows must see a value where a second port would see one, and not a name. */
static void replace_macro(ada_pass *self, bool by_name, const char *name, const char *value) {
    ada_pass_replace(self, ada_pass_back(self, 0), by_name ? name : value);
    if (!by_name) {
        self->recent->tokens[(self->recent->count - 1) % ADA_RECENT].kind = ADA_TOKEN_NUMBER;
    }
}

static void port_architecture(ada_pass *self, ada_token word) {
    (void)word;
    bool by_name = is_asked_about(self) || is_being_defined(self);
    replace_macro(self, by_name, "__MUSA_ARCH__", architecture);
}

static void port_version(ada_pass *self, ada_token word, const ada_name *name) {
    if (is_being_defined(self)) {
        return;
    }
    ada_token token = ada_pass_back(self, 0);
    replace_macro(self, is_asked_about(self), ada_name_defined_as(name), ada_name_musa(name));
    char text[128];
    snprintf(text, sizeof text, "becomes %s, so that code for newer toolkits stays out",
             ada_name_musa(name));
    ada_pass_report(self, ADA_FIND_VERSION_GUARD, token.text, word, text);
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
static void port_dependent_launch(ada_pass *self, ada_token word) {
    ada_token token = ada_pass_back(self, 0);
    ada_lexer ahead = self->lexer;
    if (is_being_defined(self) || is_asked_about(self)) {
        return;
    }
    if (ada_lexer_next(&ahead).punct != '(') {
        ada_words_check(self, ada_names_find(word.text, word.length), token.text, word);
        return;
    }
    if (ada_lexer_next(&ahead).punct == ')' && is_plain_call(self)) {
        if (ada_pass_back(self, 1).punct == ADA_SCOPE) {
            ada_pass_replace(self, ada_pass_back(self, 1), "");
        }
        ada_pass_replace_until(self, ahead.at, "((void)0)");
        ada_pass_report(self, ADA_FIND_DEPENDENT_LAUNCH, token.text, word,
                        "has no MUSA counterpart, and becomes ((void)0)");
    }
}

bool ada_words_has_own_cutlass(ada_pass *self) {
    if (!self->cutlass_asked) {
        self->cutlass_asked = true;
        self->cutlass_own =
            ada_directives_owner(self, "cutlass/cutlass.h", true) != ADA_HEADER_FOREIGN;
        self->filter = self->cutlass_own ? &self->porter->without_cutlass : self->filter;
    }
    return self->cutlass_own;
}

/* `cutlass` and `cute` are ordinary words too. */
static void port_cutlass_namespace(ada_pass *self, ada_token word) {
    if (ada_words_has_own_cutlass(self)) {
        return;
    }
    ada_token before = ada_pass_back(self, 1);
    bool alias = before.punct == '=' && ada_token_in(ada_pass_back(self, 3), "namespace");
    if (alias || ada_token_in(before, "namespace") ||
        ada_lexer_peek(self->lexer).punct == ADA_SCOPE) {
        ada_pass_replace(self, ada_pass_back(self, 0),
                         ada_name_musa(ada_names_find(word.text, word.length)));
    }
}

typedef struct {
    const char *word;
    size_t length;
    void (*handle)(ada_pass *self, ada_token word);
    bool instead; /* of the table */
} trigger;

#define INSTEAD(word, handle) {word, sizeof(word) - 1, handle, true}
#define ALSO(word, handle) {word, sizeof(word) - 1, handle, false}

static const trigger triggers[] = {
    INSTEAD("cutlass", port_cutlass_namespace),
    INSTEAD("cute", port_cutlass_namespace),
    INSTEAD("32", ada_hazards_thirty_two),
    INSTEAD("32u", ada_hazards_thirty_two),
    INSTEAD("32U", ada_hazards_thirty_two),
    INSTEAD("threadIdx", ada_hazards_thread_index),
    INSTEAD("warpSize", ada_hazards_warp_size),
    INSTEAD("wmma", ada_hazards_wmma),
    INSTEAD("at", ada_scopes_note_namespace),
    INSTEAD("c10", ada_scopes_note_namespace),
    INSTEAD("torch", ada_scopes_note_namespace),
    INSTEAD("asm", ada_ptx_port),
    INSTEAD("__asm", ada_ptx_port),
    INSTEAD("__asm__", ada_ptx_port),
    INSTEAD("__has_include", ada_directives_probe),
    INSTEAD("__CUDA_ARCH__", port_architecture),
    INSTEAD("cudaGridDependencySynchronize", port_dependent_launch),
    INSTEAD("cudaTriggerProgrammaticLaunchCompletion", port_dependent_launch),
    INSTEAD("dlopen", ada_hazards_loader),
    INSTEAD("dlmopen", ada_hazards_loader),
    INSTEAD("dlsym", ada_hazards_loader),
    INSTEAD("dlvsym", ada_hazards_loader),
    ALSO("cuGetProcAddress", ada_hazards_loader),
    ALSO("cudaGetDriverEntryPoint", ada_hazards_loader),
    ALSO("cudaGetDriverEntryPointByVersion", ada_hazards_loader),
    ALSO("nvrtcCreateProgram", ada_hazards_runtime_source),
};

static void add_word(ada_porter *porter, const char *word, size_t length, bool of_cutlass) {
    ada_filter_add(&porter->filter, word, length);
    if (!of_cutlass) {
        ada_filter_add(&porter->without_cutlass, word, length);
    }
}

void ada_words_fill(ada_porter *porter) {
    for (const trigger *t = triggers; t < triggers + ADA_COUNT(triggers); t++) {
        add_word(porter, t->word, t->length, t->handle == port_cutlass_namespace);
    }
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        /* A qualified name is noticed at the part that changes, which is the last or `cuda`. */
        const char *text = ada_name_cuda(name);
        const char *colon = name->library >= ADA_LIB_THRUST ? strrchr(text, ':') : NULL;
        const char *word = colon ? colon + 1 : text;
        if (!ada_name_is_header(name) && !ada_text_starts(text, name->length, "cuda::")) {
            add_word(porter, word, name->length - (size_t)(word - text),
                     name->library == ADA_LIB_CUTLASS);
        }
    }
}

/* The compiler defines these, or the user does to configure a header; so do not ask the SDK. */
static bool is_setting(const ada_pass *self, const char *musa) {
    return ada_text_starts(musa, strlen(musa), "__MUSA") || is_asked_about(self) ||
           is_being_defined(self);
}

void ada_words_check(ada_pass *self, const ada_name *name, const char *at, ada_token subject) {
    const char *musa = ada_name_musa(name);
    if (ada_name_reason(name)) {
        /* To a condition it is merely undefined. */
        ada_pass_report_up_to(self, self->in_condition ? ADA_NOTE : ADA_ERROR,
                              ADA_FIND_NO_COUNTERPART, at, subject, ada_name_reason(name));
    } else if (name->library < ADA_LIB_THRUST && ada_sdk_lacks(&self->porter->sdk, musa) &&
               !is_setting(self, musa)) {
        char text[ADA_NAME_LIMIT + 64];
        snprintf(text, sizeof text, "becomes '%s', which this MUSA SDK does not have", musa);
        ada_pass_report(self, ADA_FIND_SDK_MISSING, at, subject, text);
    }
}

/* A piece of a pasted name is not a name. */
static bool is_pasted(const ada_pass *self) {
    return self->in_define && (ada_pass_back(self, 1).punct == ADA_PASTE ||
                               ada_lexer_peek(self->lexer).punct == ADA_PASTE);
}

void ada_words_port(ada_pass *self, ada_token word) {
    if (is_pasted(self)) {
        return;
    }
    for (const trigger *t = triggers; t < triggers + ADA_COUNT(triggers); t++) {
        if (t->length == word.length && memcmp(t->word, word.text, word.length) == 0) {
            t->handle(self, word);
            if (t->instead) {
                return;
            }
        }
    }
    const ada_name *name = ada_names_find(word.text, word.length);
    if (!name || name->kind == ADA_NAME_SCOPED) {
        ada_scopes_port(self, word, name);
    } else if (name->kind == ADA_NAME_VERSION) {
        port_version(self, word, name);
    } else if (!ada_name_is_header(name) &&
               (name->library != ADA_LIB_CUTLASS || !ada_words_has_own_cutlass(self))) {
        ada_token token = ada_pass_back(self, 0);
        ada_words_check(self, name, token.text, word);
        if (name->kind == ADA_NAME_PLAIN) {
            ada_pass_replace(self, token, ada_name_musa(name));
        }
    }
}
