#include "port/ptx.h"

#include "port/asm_edits.h"
#include "port/edit.h"
#include "ptx/headers.h"
#include "ptx/recognise.h"
#include "ptx/translate.h"

enum { BLOCK_REACH = 64 * 1024, SUBJECT_LIMIT = 100 };

static void report(ada_pass *pass, ada_level level, ada_finding_kind kind, ada_ptx_remark remark) {
    const size_t length = remark.subject.length;
    const ada_token subject = {.text = remark.subject.text,
                               .length = length < SUBJECT_LIMIT ? (uint32_t)length : SUBJECT_LIMIT};
    if (remark.text) {
        ada_pass_report_up_to(pass, level, kind, ada_pass_back(pass, 0).text, subject, remark.text);
    }
}

/* Projects keep a newer card's PTX behind a macro that they define only for that card. */
static void trap(ada_pass *pass, const ada_asm *found, ada_ptx_remark fault) {
    const bool is_optional = ada_conditions_closed(&pass->unasked);
    report(pass, is_optional ? ADA_WARNING : ADA_ERROR, ADA_FIND_PTX, fault);
    ada_pass_replace_until(pass, found->end, "__trap()");
}

static const char *end_of_block(ada_lexer ahead) {
    ahead = ada_lexer_limited(ahead, BLOCK_REACH);
    ada_token token;
    for (size_t depth = 1;
         depth && (token = ada_lexer_next_in_code(&ahead)).kind != ADA_TOKEN_END;) {
        depth += token.punct == '{' ? 1 : 0;
        depth -= token.punct == '}' ? 1 : 0;
    }
    return ahead.at;
}

/* A register that outlasts its statement is a variable, and lasts no longer than C++ lets it. */
static void update_scope(ada_pass *pass) {
    ada_buffer *registers = &pass->ptx.scope.registers;
    ada_ptx_register *kept = ADA_ITEMS(*registers, ada_ptx_register);
    const char *end = NULL;
    size_t count = 0;
    ADA_EACH_ITEM(ada_ptx_register, each, *registers) {
        end = end || each->until ? end : end_of_block(pass->lexer);
        each->until = each->until ? each->until : end;
        if (each->until > pass->lexer.at) {
            kept[count++] = *each;
        }
    }
    registers->length = count * sizeof *kept;
    pass->ptx.scope.depth = count ? pass->ptx.scope.depth : 0;
}

/* Holds if each branch of an #if in the text has whole instructions. */
static bool breaks_between_pieces(const ada_asm *found, const ada_ptx_translation *done) {
    const ada_ptx_piece *piece = ADA_ITEMS(done->pieces, ada_ptx_piece);
    size_t left = ADA_ITEM_COUNT(done->pieces, ada_ptx_piece);
    ADA_EACH_ITEM(const size_t, offset, found->breaks) {
        const char *at = found->text.data + *offset;
        for (; left && ada_span_end(piece->text) <= at; left--) {
            piece++;
        }
        if (left && piece->text.text < at) {
            return false;
        }
    }
    return true;
}

/* Returns false if only the preprocessor can tell what the statement is. */
static bool port_as_written(ada_pass *pass, const ada_asm *found) {
    ada_ptx_statement statement = ada_asm_statement(found);
    const uint8_t before = ada_pass_back(pass, 1).punct;
    statement.scope = pass->in_define ? NULL : &pass->ptx.scope;
    statement.may_declare = before == ';' || before == '{' || before == '}';
    update_scope(pass);
    ada_ptx_translation done;
    const bool is_done = ada_ptx_translate(&statement, &done);
    const bool is_certain =
        !found->breaks.length || (is_done && breaks_between_pieces(found, &done));
    if (done.ran_out) {
        pass->scratch.failed = true;
    } else if (is_done && is_certain) {
        report(pass, ADA_WARNING, ADA_FIND_PTX, done.limit);
        ada_asm_write_translation(pass, found, &done);
        pass->result->ptx_needs |= done.needs;
    } else if (is_certain) {
        trap(pass, found, done.fault);
    }
    update_scope(pass);
    ada_ptx_translation_free(&done);
    return is_certain;
}

static uint64_t number_of_site(ada_pass *pass) {
    if (!pass->ptx.hash_of_source) {
        pass->ptx.hash_of_source =
            ada_hash(ADA_HASH_START, pass->source, (size_t)(pass->lexer.end - pass->source));
    }
    return pass->ptx.hash_of_source + (uint64_t)(pass->lexer.at - pass->source);
}

/* A statement that the survey did not meet is the host's, or is never compiled. */
static void port_surveyed(ada_pass *pass, const ada_asm *found, ada_span word) {
    const ada_site *site = ada_survey_find(pass->mode->ptx.survey, number_of_site(pass));
    if (!site) {
        return;
    }
    if (site->is_usable && site->colons == found->colons) {
        report(pass, ADA_ERROR, ADA_FIND_PTX, site->fault);
        report(pass, ADA_WARNING, ADA_FIND_PTX, site->limit);
        ada_asm_write_look_up(pass, found, site);
    } else {
        trap(pass, found,
             site->fault.text
                 ? site->fault
                 : (ada_ptx_remark){word, "has its colons in a macro, and becomes a trap"});
    }
}

static void port_hidden(ada_pass *pass, const ada_asm *found, ada_span word, ada_span opcode) {
    const ada_ptx_stage stage = pass->mode->ptx.stage;
    const ada_span unknown = ada_ptx_find_unknown(ada_asm_statement(found).text);
    if (stage == ADA_PTX_BUILDING) {
        pass->result->uses |= ADA_USES_PTX_MACROS;
    } else if (stage == ADA_PTX_SURVEYING) {
        ada_asm_write_marks(pass, found, number_of_site(pass));
    } else if (stage == ADA_PTX_SURVEYED) {
        port_surveyed(pass, found, word);
    } else if (unknown.text) {
        trap(pass, found, (ada_ptx_remark){unknown, ADA_PTX_UNKNOWN});
    } else if (stage == ADA_PTX_CHECKING) {
        report(pass, ADA_WARNING, ADA_FIND_UNKNOWN_ASM,
               (ada_ptx_remark){word, "is put together by macros, so only a build can tell whether "
                                      "it has a translation"});
    } else if (opcode.text) {
        trap(pass, found,
             (ada_ptx_remark){opcode, "is in inline PTX that macros put together, and becomes a "
                                      "trap; only a build can translate that"});
    } else {
        report(pass, ADA_WARNING, ADA_FIND_UNKNOWN_ASM,
               (ada_ptx_remark){word, "takes its instructions from a macro, and stays; PTX would "
                                      "not compile"});
    }
}

static void port_statement(ada_pass *pass, const ada_asm *found, ada_span word) {
    const ada_span opcode = ada_ptx_recognise(ada_asm_statement(found).text);
    /* With neither operands nor a semicolon, it may be a symbol's name. */
    const bool may_hide_ptx = found->hides_text && (found->colons || strchr(found->text.data, ';'));
    const bool is_hidden = found->hides_text || found->hides_operands || found->chooses_operands;
    pass->ptx.read_until = found->end;
    if (opcode.text && !found->end) {
        report(pass, ADA_ERROR, ADA_FIND_PTX,
               (ada_ptx_remark){opcode,
                                "is inline PTX whose end is hidden by a macro or an #if; it "
                                "stays, and will not compile"});
    } else if (found->end && (opcode.text || may_hide_ptx) &&
               (is_hidden || !port_as_written(pass, found))) {
        port_hidden(pass, found, word, opcode);
    }
}

void ada_ptx_port(ada_pass *self, ada_token word) {
    ada_asm found = {0};
    if (self->mode->ptx.stage != ADA_PTX_FOR_HOST && ada_asm_read(&found, self->lexer)) {
        port_statement(self, &found, (ada_span){word.text, word.length});
    }
    self->scratch.failed = self->scratch.failed || ada_asm_ran_out(&found);
    ada_asm_free(&found);
}

void ada_ptx_port_string(ada_pass *self, ada_token string) {
    const ada_ptx_mode *mode = &self->mode->ptx;
    const bool marks = mode->stage == ADA_PTX_SURVEYING;
    const bool binds = mode->stage == ADA_PTX_SURVEYED && mode->survey->has_operands_in_macros;
    if ((!marks && !binds) || (self->ptx.read_until && string.text < self->ptx.read_until) ||
        !ada_asm_is_constraint(string) || ada_lexer_peek(self->lexer).punct != '(') {
        return;
    }
    ada_pass_insert(self, string.text,
                    marks ? ADA_ASM_BOUND_IN_MACRO " " : ADA_ASM_BEFORE_CONSTRAINT);
    ada_pass_insert(self, ada_token_end(string), marks ? "" : ADA_ASM_AFTER_CONSTRAINT);
}

void ada_ptx_add_includes(const ada_port_mode *mode, ada_result *result) {
    ada_buffer *output = &result->output;
    if (mode->ptx.stage != ADA_PTX_ALONE || !result->ptx_needs || !result->changed ||
        output->failed) {
        return;
    }
    const char *first_end = memchr(output->data, '\n', output->length);
    const char *line_end =
        first_end && first_end > output->data && first_end[-1] == '\r' ? "\r\n" : "\n";
    const size_t bom = ada_bom_length(output->data, output->length);
    ada_buffer whole = {0};
    ada_buffer_add(&whole, output->data, bom);
    ada_ptx_add_first_include(mode->ptx.depth, line_end, &whole);
    ada_buffer_add(&whole, output->data + bom, output->length - bom);
    ada_ptx_add_last_includes(result->ptx_needs, mode->ptx.depth, line_end, &whole);
    ada_buffer_free(output);
    *output = whole;
}
