#include "port/lookup.h"

#include "port/edit.h"

#include <stdio.h>

ada_header_owner ada_lookup_owner(const ada_pass *self, const char *name, bool angled) {
    const ada_port_options *options = &self->options;
    return options->resolve ? options->resolve(options->context, name, angled) : ADA_HEADER_FOREIGN;
}

bool ada_lookup_has_own_cutlass(ada_pass *self) {
    if (!self->cutlass_asked) {
        self->cutlass_asked = true;
        self->cutlass_own = ada_lookup_owner(self, "cutlass/cutlass.h", true) != ADA_HEADER_FOREIGN;
        self->filter = self->cutlass_own ? &self->porter->without_cutlass : self->filter;
    }
    return self->cutlass_own;
}

/* The compiler defines these, or the user does to configure a header; so do not ask the SDK. */
static bool is_setting(const ada_pass *self, const char *musa) {
    return ada_text_starts(musa, strlen(musa), "__MUSA") || ada_pass_is_asked_about(self) ||
           ada_pass_is_being_defined(self);
}

void ada_lookup_check(ada_pass *self, const ada_name *name, const char *at, ada_token subject) {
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

typedef struct {
    const ada_name *name;
    size_t depth; /* of #if */
} kept_name;

bool ada_lookup_is_kept(const ada_pass *self, ada_token word) {
    size_t count = ADA_ITEM_COUNT(self->kept, kept_name);
    const ada_name *name = count ? ada_names_find(word.text, word.length) : NULL;
    for (size_t i = 0; name && i < count; i++) {
        if (ADA_ITEMS(self->kept, kept_name)[i].name == name) {
            return true;
        }
    }
    return false;
}

void ada_lookup_keep(ada_pass *self, ada_token word) {
    kept_name kept = {ada_names_find(word.text, word.length),
                      ada_conditions_depth(&self->conditions)};
    ada_buffer_add(&self->kept, &kept, sizeof kept);
}

void ada_lookup_leave_branch(ada_pass *self) {
    const kept_name *all = ADA_ITEMS(self->kept, kept_name);
    size_t count = ADA_ITEM_COUNT(self->kept, kept_name);
    while (count && all[count - 1].depth >= ada_conditions_depth(&self->conditions)) {
        count--;
    }
    self->kept.length = count * sizeof *all;
}
