#include "port/pass.h"

#include "port/directives.h"
#include "port/edit.h"
#include "port/hazards.h"
#include "port/launches.h"
#include "port/pasting.h"
#include "port/ptx.h"
#include "port/spaces.h"
#include "port/specifiers.h"
#include "port/statics.h"
#include "port/words.h"

static bool is_one_word(const char *text) {
    const char *end = text;
    while (ada_is_word_byte(*end)) {
        end++;
    }
    return end > text && !*end && (*text < '0' || *text > '9');
}

static bool apply_rule(ada_pass *self, ada_token token) {
    const char *end;
    const ada_rule *rule = ada_rules_match(&self->porter->rules, token, &self->lexer, &end);
    if (!rule || !rule->to) {
        return rule != NULL;
    }
    /* Only a name can follow `defined` or #define. */
    if (rule->token_count == 1 && token.kind == ADA_TOKEN_WORD && !is_one_word(rule->to) &&
        (ada_pass_is_asked_about(self) || ada_pass_is_being_defined(self))) {
        if (!ada_names_find(token.text, token.length)) {
            ada_pass_report(self, ADA_FIND_AMBIGUOUS_NAME, ada_pass_back(self, 0).text, token,
                            "stays, since a macro's name must stand here, and its rule gives none");
        }
        return false;
    }
    ada_pass_replace_until(self, end, rule->to);
    return true;
}

static inline void port_punctuation(ada_pass *self, ada_token token) {
    if (self->lexer.in_directive) {
        ada_directives_punctuation(self, token);
    }
    if (token.punct == ADA_PASTE) {
        ada_pasting_note_paste(self);
    } else if (token.punct == '#' && self->in_define) {
        ada_pasting_note_quoting(self);
    } else if (token.punct == '<') {
        ada_launches_port(self);
    } else if (token.punct == '[') {
        ada_specifiers_bracket(self);
    }
}

static inline void port_token(ada_pass *self, ada_token token) {
    if (token.kind == ADA_TOKEN_WORD || token.kind == ADA_TOKEN_NUMBER) {
        char room[ADA_SPELLING_LIMIT];
        if (token.spliced) {
            token = ada_token_spelling(token, room);
        } else if (!self->every_token &&
                   !ada_filter_may_hold(self->filter, token.text, token.length, self->lexer.end)) {
            return;
        }
        if (!apply_rule(self, token) && !ada_pasting_rename(self, token)) {
            ada_words_port(self, token);
        }
    } else if (self->every_token && apply_rule(self, token)) {
        return;
    } else if (token.kind == ADA_TOKEN_STRING) {
        ada_hazards_string(self, token);
        if (self->in_define) {
            ada_ptx_port_string(self, token);
        }
    } else {
        port_punctuation(self, token);
    }
}

static void read_native_directive(ada_pass *self, ada_token token) {
    if (ada_token_in(token, "__has_include __has_include_next")) {
        ada_directives_probe(self, token);
    } else if (token.punct == '(') {
        ada_directives_punctuation(self, token);
    }
}

/* What was passed over stands in the history as the end of a statement. */
static const char *skim(ada_pass *self) {
    const char *from = self->lexer.at;
    const char *looked = ada_filter_skim(self->filter, &self->lexer);
    if (self->lexer.at != from) {
        ada_pass_remember(self, (ada_token){self->lexer.at - 1, 1, ADA_TOKEN_PUNCT, ';', false});
    }
    return looked;
}

void ada_pass_run(ada_pass *self) {
    const char *skimmed = self->source; /* skimming again pays only past this */
    self->recent = &self->code;
    self->filter = &self->porter->filter;
    self->braces.lexer = self->lexer;
    self->in_torch_scope = self->mode->in_torch_scope;
    self->every_token = self->porter->every_token || self->pasted.length;
    ada_spaces_apply(self);
    if (self->mode->relocatable && !self->native) {
        ada_statics_port(self);
    }
    for (ada_token token; (token = ada_lexer_next(&self->lexer)).kind != ADA_TOKEN_END;) {
        if (token.kind == ADA_TOKEN_DIRECTIVE) {
            ada_directives_begin(self);
        } else if (token.kind == ADA_TOKEN_NEWLINE) {
            ada_directives_end(self);
        } else {
            ada_pass_remember(self, token);
            if (token.text < self->recent->erase_until) {
                ada_pass_erase(self, token);
            } else if (!self->native) {
                port_token(self, token);
            } else if (self->lexer.in_directive) {
                read_native_directive(self, token);
            }
        }
        self->loading = self->loading && token.punct != ';';
        const bool may_be_doubled = token.punct == '<' || token.punct == '[';
        if (token.text >= skimmed && token.text >= self->code.erase_until && !may_be_doubled &&
            !self->lexer.in_directive && !self->every_token && !self->loading) {
            skimmed = skim(self);
        }
    }
    if (!self->native) {
        ada_hazards_whole_source(self);
        ada_pasting_report_quoted(self);
    }
    ada_pass_finish(self);
}
