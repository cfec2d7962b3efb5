/* The public face of the porter. */
#include "port/porter.h"

#include "port/pass.h"
#include "port/ptx.h"
#include "port/words.h"
#include "ptx/headers.h"

#include <stdlib.h>

ada_porter *ada_porter_new(void) {
    ada_porter *self = calloc(1, sizeof *self);
    if (self) {
        ada_words_fill(self);
        /* A malformed variable leaves the table's own numbers. The commands report it. */
        (void)ada_numbers_choose(&self->numbers, ada_numbers_are_set_to_musa());
        self->numbers.arch = ADA_ARCH_IN_KERNELS;
    }
    return self;
}

void ada_porter_free(ada_porter *self) {
    if (self) {
        ada_rules_free(&self->rules);
        ada_buffer_free(&self->sdk.hashes);
        free(self);
    }
}

ada_status ada_porter_add_rules(ada_porter *self, const char *text, size_t length,
                                ada_rule_error *error) {
    ada_status status = ada_rules_read(&self->rules, length ? text : "", length, error);
    const ada_rule *rule;
    for (size_t i = 0; (rule = ada_rules_at(&self->rules, i)); i++) {
        if (rule->first.kind == ADA_TOKEN_WORD) {
            ada_filter_add(&self->filter, rule->first.text, rule->first.length);
            ada_filter_add(&self->without_cutlass, rule->first.text, rule->first.length);
        } else if (!rule->header) {
            self->every_token = true;
        }
    }
    return status;
}

ada_status ada_porter_use_sdk(ada_porter *self, const char *home) {
    return ada_sdk_read(&self->sdk, home);
}

uint64_t ada_porter_fingerprint(const ada_porter *self) {
    uint64_t hash = ada_names_hash(ada_hash(ADA_HASH_START, ADA_VERSION, sizeof ADA_VERSION));
    hash = ada_hash(hash, self->numbers.identities, sizeof self->numbers.identities);
    hash = ada_hash(hash, &self->numbers.posed_release, sizeof self->numbers.posed_release);
    const ada_rule *rule;
    for (size_t i = 0; (rule = ada_rules_at(&self->rules, i)); i++) {
        hash = ada_hash(hash, rule->header ? "i" : rule->to ? "r" : "k", 1);
        hash = ada_hash(hash, rule->first.text, strlen(rule->first.text) + 1);
        hash = rule->to ? ada_hash(hash, rule->to, strlen(rule->to) + 1) : hash;
    }
    return hash;
}

ada_result *ada_result_new(void) {
    return calloc(1, sizeof(ada_result));
}

static void clear(ada_result *self) {
    const ada_include *include;
    for (size_t i = 0; (include = ada_result_include(self, i)); i++) {
        free((void *)include->name);
    }
    ada_buffer_clear(&self->includes);
    ada_buffer_clear(&self->output);
    ada_findings_free(&self->findings);
    ada_pastes_free(&self->pastes);
    self->uses = self->spares = self->ptx_needs = 0;
    self->text = "";
    self->length = 0;
    self->changed = false;
}

void ada_result_free(ada_result *self) {
    if (self) {
        clear(self);
        ada_buffer_free(&self->includes);
        ada_buffer_free(&self->output);
        free(self);
    }
}

/* Runs a pass that has been given its inputs, and frees it. Returns false if memory ran out. */
static bool run(ada_pass pass, size_t length, const ada_port_options *options) {
    ada_result *result = pass.result;
    pass.lexer = ada_lexer_start(pass.source, length);
    pass.barriers.read_until = pass.source;
    pass.copied = pass.code.erase_until = pass.directive.erase_until = pass.source;
    if (options) {
        memcpy(&pass.options, options,
               options->size < sizeof *options ? options->size : sizeof *options);
    }
    pass.native = pass.options.path && (ada_suffix_in(pass.options.path, "mu muh") ||
                                        ada_ptx_is_header(pass.options.path));
    pass.conditions.numbers = &pass.mode->numbers;
    pass.conditions.device_source = pass.options.path && ada_suffix_in(pass.options.path, "cu cuh");
    pass.unasked = pass.conditions;
    pass.unasked.no_own_macros = true;
    if (ada_is_text(pass.source, length)) {
        ada_pass_run(&pass);
        ada_ptx_add_includes(pass.mode, result);
    } else if (!pass.native) {
        ada_findings_add(&result->findings, ADA_FIND_NOT_TEXT, ADA_ERROR, 0, "\\0", 2,
                         "bytes show that this is UTF-16 or not text at all; it stays as it is");
    }
    bool failed = result->output.failed || result->includes.failed ||
                  result->findings.list.failed || ada_pastes_failed(&result->pastes);
    ada_buffer *const buffers[] = {&pass.scratch,
                                   &pass.conditions.outer,
                                   &pass.unasked.outer,
                                   &pass.edits,
                                   &pass.pasted,
                                   &pass.kept,
                                   &pass.ptx.scope.registers,
                                   &pass.outline.definitions,
                                   &pass.barriers.waiting,
                                   &pass.barriers.varying};
    failed = failed || pass.pool.list.failed;
    ada_words_free(&pass.pool);
    for (size_t i = 0; i < ADA_COUNT(buffers); i++) {
        failed = failed || buffers[i]->failed;
        ada_buffer_free(buffers[i]);
    }
    return !failed;
}

/* A word may be spelled out before the macro that makes it, so only a whole pass can tell. */
static void find_pasted(ada_pass *second, size_t length) {
    const ada_pastes *own = &second->result->pastes;
    const ada_pastes *all = second->mode->pastes;
    ada_pastes merged = {0};
    if (!all && own->affixes.length) {
        ada_pastes_merge(&merged, own);
    }
    ada_pastes_find(all ? all : &merged, second->source, length, &second->pasted);
    second->pasted.failed = second->pasted.failed || ada_pastes_failed(&merged);
    ada_pastes_free(&merged);
}

ada_status ada_porter_port(const ada_porter *self, const char *source, size_t length,
                           const ada_port_options *options, ada_result *result) {
    return ada_porter_port_in(self, &(ada_port_mode){.numbers = self->numbers}, source, length,
                              options, result);
}

ada_status ada_porter_port_in(const ada_porter *self, const ada_port_mode *mode, const char *source,
                              size_t length, const ada_port_options *options, ada_result *result) {
    clear(result);
    if (length > ADA_SOURCE_LIMIT) {
        return ADA_TOO_LARGE;
    }
    source = length ? source : "";
    ada_pass pass = {.porter = self, .mode = mode, .result = result, .source = source};
    bool done = run(pass, length, options);
    if (done) {
        find_pasted(&pass, length);
    }
    if (pass.pasted.length || pass.pasted.failed) {
        clear(result);
        done = run(pass, length, options);
    }
    if (!done) {
        clear(result);
        return ADA_NO_MEMORY;
    }
    ada_findings_locate(&result->findings, source, length);
    /* A rule may have replaced text with the same text. */
    result->changed = result->changed && (result->output.length != length ||
                                          memcmp(result->output.data, source, length) != 0);
    result->text = result->changed ? result->output.data : source;
    result->length = result->changed ? result->output.length : length;
    return ADA_OK;
}

const char *ada_result_text(const ada_result *self, size_t *length) {
    *length = self->length;
    return self->text ? self->text : "";
}

bool ada_result_changed(const ada_result *self) {
    return self->changed;
}

const ada_diagnostic *ada_result_diagnostic(const ada_result *self, size_t index) {
    const ada_finding *finding = ada_findings_at(&self->findings, index);
    return finding ? &finding->diagnostic : NULL;
}

const ada_include *ada_result_include(const ada_result *self, size_t index) {
    bool there = index < ADA_ITEM_COUNT(self->includes, ada_include);
    return there ? ADA_ITEMS(self->includes, ada_include) + index : NULL;
}
