/* Names that are CUDA's or PyTorch's only in some places: `cuda`, `CUDA`, `kCUDA`, `is_cuda`,
 * `CUDAStream`. Projects have the same names, so each changes only on evidence from its file, and
 * is reported where the evidence falls short. */
#include "port/scopes.h"
#include "port/edit.h"

static const char torch_namespaces[] = "at c10 torch";

static uint64_t hash_of(ada_token word) {
    return ada_hash(ADA_HASH_START, word.text, word.length);
}

static bool is_own(const ada_pass *self, ada_token word) {
    for (size_t i = 0; i < self->own_name_count; i++) {
        if (self->own_names[i] == hash_of(word)) {
            return true;
        }
    }
    return false;
}

static void mark_own(ada_pass *self, ada_token word) {
    self->result->uses |= ada_token_in(word, "cuda is_cuda") ? 0 : ADA_USES_OWN_NAMES;
    if (!is_own(self, word) && self->own_name_count < ADA_OWN_NAMES) {
        self->own_names[self->own_name_count++] = hash_of(word);
    }
}

static void report_ambiguous(ada_pass *self, ada_token word, const char *text) {
    ada_pass_report(self, ADA_FIND_AMBIGUOUS_NAME, ada_pass_back(self, 0).text, word, text);
}

static bool is_member(const ada_pass *self) {
    uint8_t before = ada_pass_back(self, 1).punct;
    return before == '.' || before == ADA_ARROW;
}

size_t ada_scopes_qualifiers(const ada_pass *self) {
    size_t count = 0;
    for (;; count++) {
        ada_token name = ada_pass_back(self, 2 * count + 2);
        if (ada_pass_back(self, 2 * count + 1).punct != ADA_SCOPE || name.kind != ADA_TOKEN_WORD ||
            ada_token_in(name, "return case using namespace const typename else do")) {
            return count;
        }
    }
}

/* The table's entry for the words joined by "::". */
static const ada_name *find_joined(const ada_token *words, size_t count) {
    char key[ADA_NAME_LIMIT];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        char room[ADA_SPELLING_LIMIT];
        ada_token word = ada_token_spelling(words[i], room);
        if (length + word.length + 2 > sizeof key) {
            return NULL;
        }
        memset(mempcpy(key + length, word.text, word.length), ':', 2);
        length += word.length + 2;
    }
    return ada_names_find(key, length - 2);
}

static void replace_with_last_part(ada_pass *self, const ada_name *name) {
    const char *colon = strrchr(ada_name_musa(name), ':');
    ada_pass_replace(self, ada_pass_back(self, 0), colon ? colon + 1 : ada_name_musa(name));
}

size_t ada_scopes_find_opening(const ada_pass *self, size_t *commas) {
    *commas = 0;
    for (size_t distance = 1, depth = 0; distance < ADA_RECENT; distance++) {
        uint8_t punct = ada_pass_back(self, distance).punct;
        if (punct == ';') {
            break;
        }
        if ((punct == '(' || punct == '{') && depth-- == 0) {
            return distance;
        }
        depth += punct == ')' || punct == '}';
        *commas += punct == ',' && !depth;
    }
    return 0;
}

/* Holds if the source declares the present word, which is unqualified, right here. */
static bool is_declared_here(const ada_pass *self) {
    ada_token before = ada_pass_back(self, 1);
    uint8_t after = ada_lexer_peek(self->lexer).punct;
    if (before.kind == ADA_TOKEN_WORD) {
        return ada_token_in(before, "class struct union enum define") ||
               ((after == '=' || after == '(' || after == ';') &&
                !ada_token_in(before, "return case else new const throw typename"));
    }
    size_t commas;
    size_t distance = ada_scopes_find_opening(self, &commas);
    if (!distance || ada_pass_back(self, distance).punct != '{' ||
        (before.punct != '{' && before.punct != ',')) {
        return false;
    }
    for (ada_token token; (token = ada_pass_back(self, ++distance)).kind == ADA_TOKEN_WORD ||
                          token.punct == ':' || token.punct == ADA_SCOPE;) {
        if (ada_token_in(token, "enum")) {
            return true;
        }
    }
    return false;
}

/* `parts` is how many of the word's qualifiers belong to the table's name. */
static void port_scoped(ada_pass *self, ada_token word, const ada_name *name, size_t parts) {
    size_t qualifiers = ada_scopes_qualifiers(self);
    ada_token root = ada_pass_back(self, 2 * qualifiers);
    bool bare = qualifiers == parts;
    bool qualified = !bare && ada_token_in(root, torch_namespaces);
    if (!qualifiers && is_declared_here(self)) {
        mark_own(self, word);
    }
    if (!qualified && (is_member(self) || is_own(self, word))) {
        return;
    }
    if (qualified || self->mode->has_no_own_names ||
        (self->in_torch_scope && (bare || ada_token_in(root, "cuda musa detail")))) {
        replace_with_last_part(self, name);
        return;
    }
    const bool is_bare_device = bare && ada_token_in(word, "kCUDA");
    self->result->uses |= ADA_USES_UNSURE_NAMES | (is_bare_device ? ADA_USES_BARE_DEVICE : 0);
    if (self->includes_torch) {
        report_ambiguous(self, word, "stays, since nothing here shows that it is PyTorch's");
    }
}

/* Tensor::is_cuda() and Tensor::cuda(). Returns false for any other use of the word. */
static bool port_method(ada_pass *self, ada_token word, const ada_name *is_cuda) {
    ada_lexer ahead = self->lexer;
    if (ada_lexer_next(&ahead).punct != '(' || ada_lexer_next(&ahead).punct != ')') {
        return false;
    }
    if (!is_member(self)) {
        if (ada_pass_back(self, 1).kind == ADA_TOKEN_WORD && is_declared_here(self)) {
            mark_own(self, word);
        }
    } else if (is_own(self, word) || (!is_cuda && !self->includes_torch)) {
        if (self->includes_torch) {
            report_ambiguous(self, word, "stays, since this file has a method of that name");
        }
    } else if (!is_cuda) {
        ada_pass_replace_until(self, ahead.at, "to(c10::kPrivateUse1)");
    } else {
        /* What the old x.type() returns can be asked about CUDA, but not about PrivateUse1. */
        if (ada_pass_back(self, 2).punct == ')' && ada_pass_back(self, 3).punct == '(' &&
            ada_token_in(ada_pass_back(self, 4), "type")) {
            ada_pass_replace(self, ada_pass_back(self, 4), "device");
        }
        replace_with_last_part(self, is_cuda);
    }
    return true;
}

/* An unqualified `cuda`: libcu++'s namespace, PyTorch's, or the project's. */
static void port_namespace(ada_pass *self, ada_token word) {
    if (ada_token_in(ada_pass_back(self, 1), "namespace") &&
        !ada_token_in(ada_pass_back(self, 2), "using")) {
        bool nested = ada_pass_back(self, 2).punct == '{' &&
                      ada_token_in(ada_pass_back(self, 4), "namespace");
        const ada_name *name =
            nested ? find_joined((ada_token[]){ada_pass_back(self, 3), word}, 2) : NULL;
        if (name) {
            replace_with_last_part(self, name);
        } else {
            mark_own(self, word);
        }
        return;
    }
    ada_lexer ahead = self->lexer;
    if (is_member(self) || ada_lexer_next(&ahead).punct != ADA_SCOPE) {
        return;
    }
    ada_token member = ada_lexer_next(&ahead);
    if (is_own(self, word) && !ada_token_in(member, "std")) {
        return;
    }
    const ada_name *name = find_joined(&member, 1);
    if (find_joined((ada_token[]){word, member}, 2) ||
        (self->in_torch_scope && name && name->library == ADA_LIB_TORCH)) {
        ada_pass_replace(self, ada_pass_back(self, 0), "musa");
    } else if (self->in_torch_scope || self->includes_libcudacxx) {
        report_ambiguous(self, word, "stays, since this namespace may be the project's own");
    }
}

static bool is_macro_name(ada_token word) {
    for (size_t i = 0; i < word.length; i++) {
        if (word.text[i] >= 'a' && word.text[i] <= 'z') {
            return false;
        }
    }
    return word.kind == ADA_TOKEN_WORD;
}

/* An unqualified dispatch key, as TORCH_LIBRARY_IMPL and the macros that wrap it take one. */
static void port_dispatch_key(ada_pass *self, ada_token word, const ada_name *key) {
    if (is_declared_here(self)) {
        mark_own(self, word);
        return;
    }
    size_t commas;
    size_t distance = ada_scopes_find_opening(self, &commas);
    bool starts_argument = distance == 1 || ada_pass_back(self, 1).punct == ',';
    if (!distance || ada_pass_back(self, distance).punct != '(' || !starts_argument) {
        return;
    }
    char room[ADA_SPELLING_LIMIT];
    ada_token macro = ada_token_spelling(ada_pass_back(self, distance + 1), room);
    if (macro.length > ADA_NAME_LIMIT || !is_macro_name(macro)) {
        return;
    }
    static const char registrar[] = "TORCH_LIBRARY_IMPL";
    if (memmem(macro.text, macro.length, registrar, strlen(registrar))) {
        if (commas == 1) {
            replace_with_last_part(self, key);
        }
    } else if (self->includes_torch && !is_own(self, word)) {
        report_ambiguous(self, word, "stays; if the macro takes a dispatch key, that is wrong");
    }
}

void ada_scopes_port(ada_pass *self, ada_token word, const ada_name *name) {
    bool is_cuda = ada_token_in(word, "is_cuda");
    if (((is_cuda || ada_token_in(word, "cuda")) && port_method(self, word, name)) || is_cuda) {
        return;
    }
    if (name) {
        port_scoped(self, word, name, 0);
        return;
    }
    size_t qualifiers = ada_scopes_qualifiers(self);
    for (size_t parts = 1; parts <= qualifiers && parts <= 2; parts++) {
        ada_token words[] = {ada_pass_back(self, 4), ada_pass_back(self, 2), word};
        name = find_joined(words + 2 - parts, parts + 1);
        if (name && name->kind == ADA_NAME_SCOPED) {
            port_scoped(self, word, name, parts);
        } else if (name && parts == qualifiers && !ada_token_in(words[1], "cuda")) {
            replace_with_last_part(self, name);
        }
    }
    if (qualifiers) {
        return;
    }
    static const char keys[] = "DispatchKey";
    const ada_token key[] = {{.text = keys, .length = sizeof keys - 1}, word};
    name = find_joined(key, 2);
    if (ada_token_in(word, "cuda")) {
        port_namespace(self, word);
    } else if (name) {
        port_dispatch_key(self, word, name);
    }
}

void ada_scopes_note_namespace(ada_pass *self, ada_token word) {
    (void)word;
    ada_token before = ada_pass_back(self, ada_pass_back(self, 1).punct == ADA_SCOPE ? 2 : 1);
    if (self->in_torch_scope || !ada_token_in(before, "namespace using")) {
        return;
    }
    /* `using torch::Tensor` brings in none of the names in question. */
    ada_lexer ahead = self->lexer;
    ada_token last = before;
    for (size_t i = 0; i < ADA_RECENT && ada_lexer_next(&ahead).punct == ADA_SCOPE; i++) {
        last = ada_lexer_next(&ahead);
    }
    const ada_name *name = find_joined(&last, 1);
    self->in_torch_scope = ada_token_in(before, "namespace") ||
                           ada_token_in(last, "DeviceType DispatchKey Backend") ||
                           (name && name->kind == ADA_NAME_SCOPED);
    self->result->uses |= self->in_torch_scope ? ADA_USES_TORCH_SCOPE : 0;
}

static bool mentions(const ada_pass *self, const char *name) {
    return memmem(self->source, (size_t)(self->lexer.end - self->source), name, strlen(name));
}

/* A file that lists the devices, or that knows MUSA's, means NVIDIA's by the name. */
void ada_scopes_dlpack_device(ada_pass *self, ada_token word) {
    if (!self->dlpack_asked) {
        self->dlpack_asked = true;
        self->dlpack_own = mentions(self, "kDLExtDev") || mentions(self, "kDLMUSA");
    }
    self->dlpack_own = self->dlpack_own || is_declared_here(self) || ada_pass_is_asked_about(self);
    if (!self->dlpack_own && !is_member(self)) {
        ada_pass_replace(self, ada_pass_back(self, 0), "kDLExtDev");
    }
    (void)word;
}
