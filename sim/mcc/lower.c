#include "lower.h"

#include "function.h"
#include "tables.h"
#include "uses.h"
#include "variable.h"

#include <stdio.h>

/* The card's, and those that only hold the optimiser back here. Inlining all that asks for it takes
 * minutes for a large source. Without the optimiser, it also makes frames of several MiB. */
static bool is_dropped_attribute(const ada_writer *self, ada_span word) {
    return ada_span_in(word, "convergent \"target-cpu\" \"target-features\" \"frame-pointer\"") ||
           (self->how.optimisation < 3 && ada_ir_is(word, "alwaysinline"));
}

/* A group may not be empty, and device code never throws. */
static void write_attributes(const ada_writer *self, ada_span line, ada_buffer *out) {
    const char *copied = line.text;
    for (ada_span token; (token = ada_ir_cut_token(&line)).length;) {
        if (is_dropped_attribute(self, token)) {
            ada_buffer_format(out, "%.*s nounwind", (int)(token.text - copied), copied);
            if (ada_span_starts(line, "=")) {
                ada_ir_cut_token(&line);
                ada_ir_cut_token(&line);
            }
            copied = line.text;
        }
    }
    ada_buffer_add(out, copied, (size_t)(ada_span_end(line) - copied));
}

/* A member of no size can give such a type the device's alignment, and no other member can move. */
static bool is_only_128_bits(ada_span line) {
    return ada_span_starts(line, "%") && ada_span_find(line, " = type { i128 }");
}

/* Without the module's flags, clang takes no notice of what is left of the debugging information.
 */
static void write_others(ada_writer *self, bool types, ada_buffer *out) {
    for (size_t i = 0; i < ADA_ITEM_COUNT(self->module->others, ada_span); i++) {
        const ada_span line = ADA_ITEMS(self->module->others, ada_span)[i];
        const bool is_unwanted = ada_span_starts(line, "!nvvm.") ||
                                 (!self->how.debugs && ada_span_starts(line, "!llvm."));
        if (is_unwanted || types != ada_span_starts(line, "%")) {
            continue;
        }
        if (ada_span_starts(line, "attributes ")) {
            write_attributes(self, line, out);
        } else if (ada_span_starts(line, "!") && ada_span_find(line, "!{!\"llvm.loop.unroll.")) {
            /* To obey `#pragma unroll` would triple the time to build, and gain the CPU little. */
            ada_buffer_format(out, "%.*s = !{!\"musa.unroll\"}", ADA_SPAN(ada_ir_peek(line)));
        } else if (is_only_128_bits(line)) {
            ada_buffer_format(out, "%.*s = type { i128, [0 x <2 x i64>] }",
                              ADA_SPAN(ada_ir_peek(line)));
        } else {
            ada_write_text(self, line, out);
        }
        ada_buffer_add_text(out, "\n");
    }
}

static void write_symbol(ada_writer *self, const ada_ir_symbol *symbol, ada_buffer *out) {
    if (!symbol->is_function) {
        ada_variable_write(self, symbol, out);
    } else if (symbol->is_defined || !ada_ir_find_support(self->module, symbol->name)) {
        ada_function_write(self, symbol, out);
    }
}

/* The sanitizer's pass calls these, and nothing here needs them to do anything. */
static void write_sanitizer_stubs(ada_buffer *out) {
    ada_buffer_add_text(out, "define internal void @__asan_init() { ret void }\n");
    ada_buffer_add_text(out, "define internal void @__asan_handle_no_return() { ret void }\n");
    ada_buffer_add_text(out, "@llvm.compiler.used = appending global [2 x void ()*] [void ()* "
                             "@__asan_init, void ()* @__asan_handle_no_return], "
                             "section \"llvm.metadata\"\n");
}

static void write_module(ada_writer *self, ada_buffer *out) {
    ada_tables_write_types(out);
    write_others(self, true, out);
    ADA_IR_EACH_SYMBOL(each, self->module) {
        write_symbol(self, each, out);
        if (self->how.has_checks && each->has_checked_twin) {
            self->checked = true;
            write_symbol(self, each, out);
            self->checked = false;
        }
    }
    ada_tables_write(self, out);
    if (self->how.has_checks) {
        write_sanitizer_stubs(out);
    }
    write_others(self, false, out);
    ada_function_write_access_kinds(self->module, out);
}

static bool refuse(const char *source, const char *text, ada_span subject) {
    fprintf(stderr, "%s: error: %s: '%.*s'\n", source, text, ADA_SPAN(subject));
    return false;
}

static bool is_supported(const ada_ir_module *module, const char *source) {
    ADA_IR_EACH_SYMBOL(each, module) {
        if (ada_span_starts(each->name, "llvm.nvvm.")) {
            return refuse(source, "this is a builtin for NVIDIA's cards", each->name);
        }
        for (size_t i = 0;
             !each->is_function && !each->motion && i < ADA_ITEM_COUNT(each->uses, ada_ir_symbol *);
             i++) {
            if (ADA_ITEMS(each->uses, ada_ir_symbol *)[i]->motion) {
                return refuse(source,
                              "a variable starts as the address of shared or managed memory",
                              each->name);
            }
        }
    }
    /* Before clang 18 the CPU gives it less alignment than the device does, so members would move.
     */
    for (size_t i = 0; i < ADA_ITEM_COUNT(module->others, ada_span); i++) {
        ada_span line = ADA_ITEMS(module->others, ada_span)[i];
        const bool has_one = ada_span_find(line, " i128 ") || ada_span_find(line, " i128,") ||
                             ada_span_find(line, " i128]");
        if (ada_span_starts(line, "%") && has_one && !is_only_128_bits(line)) {
            return refuse(source, "device code has a type with a 128-bit integer in it",
                          ada_ir_peek(line));
        }
    }
    return true;
}

static bool has_device_code(const ada_ir_module *module, ada_lowering how) {
    ADA_IR_EACH_SYMBOL(each, module) {
        if (each->is_defined && (each->is_kernel || each->is_on_device)) {
            return true;
        }
    }
    return how.relocatable || how.is_module;
}

bool ada_lower_device_code(ada_span text, ada_lowering how, const char *source, ada_buffer *out) {
    ada_ir_module module;
    ada_writer writer = {.module = &module, .how = how};
    writer.failed = !ada_ir_read(&module, text) || !ada_uses_find(&module, how.relocatable);
    const bool supported = writer.failed || is_supported(&module, source);
    if (!writer.failed && supported && has_device_code(&module, how)) {
        write_module(&writer, out);
    }
    ada_buffer_free(&writer.prologue);
    ada_ir_free(&module);
    return writer.failed || out->failed ? refuse("mcc", "out of memory", ada_span_of(source))
                                        : supported;
}
