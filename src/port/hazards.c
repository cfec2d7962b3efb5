#include "port/hazards.h"

#include "names/libraries.h"
#include "port/conversions.h"
#include "port/edit.h"

#include <stdio.h>

/* Holds for "libcuda.so.1", "/opt/lib/libnccl.so" and the like. */
static bool is_nvidia_library(ada_token text) {
    const char *slash = memrchr(text.text, '/', text.length);
    const char *base = slash ? slash + 1 : text.text;
    const char *suffix = memmem(base, (size_t)(ada_token_end(text) - base), ".so", 3);
    const char *stem = base + strlen("lib");
    return suffix && suffix > stem && ada_text_starts(base, (size_t)(suffix - base), "lib") &&
           ada_libraries_find(stem, (size_t)(suffix - stem));
}

/* A build ports dlopen and dlsym; but it ports a host file only if that shows other signs of CUDA.
 */
static bool lookups_are_ported(const ada_pass *self) {
    return ada_conversions_have_headers(self) &&
           (self->conditions.device_source || (self->result->uses & ADA_USES_CUDA_HEADER));
}

void ada_hazards_string(ada_pass *self, ada_token string) {
    ada_token text = ada_token_contents(string);
    if (is_nvidia_library(text) && !lookups_are_ported(self)) {
        ada_pass_report(self, ADA_FIND_DYNAMIC_NAME, string.text, text,
                        "is one of NVIDIA's libraries, and strings are not ported");
        return;
    }
    const ada_name *name = self->loading ? ada_names_find(text.text, text.length) : NULL;
    if (name && name->kind == ADA_NAME_PLAIN && !lookups_are_ported(self)) {
        char message[ADA_NAME_LIMIT + 80];
        snprintf(message, sizeof message,
                 "is looked up at run time, and strings are not ported; MUSA has '%s'",
                 ada_name_musa(name));
        ada_pass_report(self, ADA_FIND_DYNAMIC_NAME, string.text, text, message);
    } else if (name && name->kind == ADA_NAME_MISSING) {
        ada_pass_report(self, ADA_FIND_DYNAMIC_NAME, string.text, text, ada_name_reason(name));
    }
}

void ada_hazards_loader(ada_pass *self, ada_token word) {
    (void)word;
    self->loading = true;
}

void ada_hazards_runtime_source(ada_pass *self, ada_token word) {
    ada_pass_report(self, ADA_FIND_RUNTIME_SOURCE, ada_pass_back(self, 0).text, word,
                    "compiles source text at run time, and that text is not ported");
}

void ada_hazards_wmma(ada_pass *self, ada_token word) {
    self->result->uses |= ada_conversions_for_cuda(self) ? ADA_USES_WMMA : 0;
    if (!self->told_wmma && (ada_pass_back(self, 1).punct == ADA_SCOPE ||
                             ada_lexer_peek(self->lexer).punct == ADA_SCOPE)) {
        self->told_wmma = !ada_conditions_closed(&self->conditions);
        ada_pass_report(
            self, ADA_FIND_WMMA, ada_pass_back(self, 0).text, word,
            "drives NVIDIA's tensor cores; MUSA's shapes, types and layouts may differ");
    }
}

void ada_hazards_properties(ada_pass *self, ada_token word) {
    (void)word;
    self->reads_properties = true;
}

void ada_hazards_capability(ada_pass *self, ada_token word) {
    if (!ada_conversions_for_cuda(self) && !ada_pass_is_being_defined(self)) {
        ada_pass_report(
            self, ADA_FIND_CAPABILITY, ada_pass_back(self, 0).text, word,
            "is the card's own, such as 3 for mp_31, while __CUDA_ARCH__ is NVIDIA's, such as 890");
    }
}

void ada_hazards_kernel_version(ada_pass *self, ada_token word) {
    const uint8_t member = ada_pass_back(self, 1).punct;
    const bool is_attribute = ada_text_starts(word.text, word.length, "CU_");
    if ((is_attribute || member == '.' || member == ADA_ARROW) &&
        !ada_conversions_have_headers(self)) {
        ada_hazards_capability(self, word);
    }
}

/* `properties.major`, unless it is only printed. */
void ada_hazards_major(ada_pass *self, ada_token word) {
    uint8_t member = ada_pass_back(self, 1).punct;
    if (!self->reads_properties || (member != '.' && member != ADA_ARROW)) {
        return;
    }
    ada_lexer ahead = self->lexer;
    uint8_t after = ada_lexer_next(&ahead).punct;
    uint8_t before = ada_pass_back(self, 3).punct;
    bool streamed = after == '<' && ada_lexer_next(&ahead).punct == '<';
    bool listed = (after == ',' || after == ')') && (before == ',' || before == '(');
    if (!streamed && !listed) {
        ada_hazards_capability(self, word);
    }
}

void ada_hazards_whole_source(ada_pass *self) {
    const char *unclosed = self->lexer.unclosed;
    if (unclosed) {
        ada_pass_report(self, ADA_FIND_UNCLOSED, unclosed,
                        (ada_token){.text = unclosed, .length = 2},
                        "is never closed, so nothing after it was ported");
    }
}
