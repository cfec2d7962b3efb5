#include "port/pass.h"

#include <stdio.h>

/* Adds to the output, with a space where an edit would otherwise join two words into one. */
static void emit(ada_pass *self, const char *text, size_t length) {
    ada_buffer *output = &self->result->output;
    size_t bom = ada_bom_length(self->source, (size_t)(self->lexer.end - self->source));
    if (length && output->length > bom && ada_is_word_byte(output->data[output->length - 1]) &&
        ada_is_word_byte(*text)) {
        ada_buffer_add(output, " ", 1);
    }
    ada_buffer_add(output, text, length);
}

static void copy_until(ada_pass *self, const char *stop) {
    emit(self, self->copied, (size_t)(stop - self->copied));
    self->copied = stop;
}

/* Leaves the token out, but for its line ends: those of splices and of raw strings. */
static void omit(ada_pass *self, ada_token token) {
    bool splice = token.kind != ADA_TOKEN_STRING || self->lexer.in_directive;
    for (const char *c = token.text; c < ada_token_end(token); c++) {
        if (*c == '\n' || *c == '\r') {
            if (splice && !(*c == '\n' && c[-1] == '\r')) {
                ada_buffer_add(&self->result->output, "\\", 1);
            }
            ada_buffer_add(&self->result->output, c, 1);
        }
    }
    self->copied = ada_token_end(token);
}

void ada_pass_replace(ada_pass *self, ada_token token, const char *text) {
    if (token.text < self->copied) {
        return;
    }
    if (!self->result->changed) {
        size_t length = (size_t)(self->lexer.end - self->source);
        ada_buffer_reserve(&self->result->output, length + length / 16);
        self->result->changed = true;
    }
    copy_until(self, token.text);
    emit(self, text, strlen(text));
    omit(self, token);
}

void ada_pass_replace_until(ada_pass *self, const char *end, const char *text) {
    ada_pass_replace(self, ada_pass_back(self, 0), text);
    self->recent->erase_until = end;
}

/* Drops the token with the blanks before it. */
static void erase(ada_pass *self, ada_token token) {
    const char *stop = token.text;
    while (stop > self->copied && (stop[-1] == ' ' || stop[-1] == '\t')) {
        stop--;
    }
    copy_until(self, stop);
    omit(self, token);
}

void ada_pass_report_up_to(ada_pass *self, ada_level ceiling, ada_finding_kind kind, const char *at,
                           ada_token subject, const char *text) {
    char longer[400];
    bool closed = ada_conditions_closed(&self->conditions);
    if (closed) {
        snprintf(longer, sizeof longer, "%s (in a branch that MUSA does not compile)", text);
    }
    ada_findings_add(&self->result->findings, kind, closed ? ADA_NOTE : ceiling,
                     (size_t)(at - self->source), subject.text, subject.length,
                     closed ? longer : text);
}

static bool apply_rule(ada_pass *self, ada_token token) {
    const char *end;
    const ada_rule *rule = ada_rules_match(&self->porter->rules, token, &self->lexer, &end);
    if (rule && rule->to) {
        ada_pass_replace_until(self, end, rule->to);
    }
    return rule != NULL;
}

static inline void port_token(ada_pass *self, ada_token token) {
    const ada_porter *porter = self->porter;
    if (token.kind == ADA_TOKEN_WORD || token.kind == ADA_TOKEN_NUMBER) {
        char room[ADA_SPELLING_LIMIT];
        if (token.spliced) {
            token = ada_token_spelling(token, room);
        } else if (!porter->every_token &&
                   !ada_filter_may_hold(self->filter, token.text, token.length, self->lexer.end)) {
            return;
        }
        if (!apply_rule(self, token)) {
            ada_words_port(self, token);
        }
    } else if (porter->every_token && apply_rule(self, token)) {
        return;
    } else if (token.kind == ADA_TOKEN_STRING) {
        ada_hazards_string(self, token);
    } else if (token.punct == ADA_PASTE) {
        ada_hazards_paste(self);
    }
}

void ada_pass_run(ada_pass *self) {
    const ada_porter *porter = self->porter;
    const char *skimmed = self->source; /* skimming again pays only past this */
    self->recent = &self->code;
    self->filter = &porter->filter;
    for (ada_token token; (token = ada_lexer_next(&self->lexer)).kind != ADA_TOKEN_END;) {
        if (token.kind == ADA_TOKEN_DIRECTIVE) {
            ada_directives_begin(self);
        } else if (token.kind == ADA_TOKEN_NEWLINE) {
            ada_directives_end(self);
        } else {
            ada_pass_remember(self, token);
            if (token.text < self->recent->erase_until) {
                erase(self, token);
            } else if (!self->native) {
                port_token(self, token);
            } else if (self->lexer.in_directive && ada_token_in(token, "__has_include")) {
                ada_directives_probe(self, token);
            }
        }
        if (token.punct == ';') {
            self->loading = false;
            if (token.text >= skimmed && token.text >= self->code.erase_until &&
                !self->lexer.in_directive && !porter->every_token) {
                skimmed = ada_filter_skim(self->filter, &self->lexer);
            }
        }
    }
    const char *unclosed = self->lexer.unclosed;
    if (unclosed && !self->native) {
        ada_pass_report(self, ADA_FIND_UNCLOSED, unclosed,
                        (ada_token){.text = unclosed, .length = 2},
                        "is never closed, so nothing after it was ported");
    }
    if (self->result->changed) {
        copy_until(self, self->lexer.end);
    }
}
