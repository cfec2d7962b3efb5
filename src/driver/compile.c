#include "driver/compile.h"

#include "base/file.h"
#include "driver/dialect.h"
#include "driver/guards.h"
#include "driver/records.h"
#include "driver/rounds.h"
#include "driver/toolchain.h"
#include "journal/findings.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void print(const ada_buffer *text, FILE *stream) {
    if (text->length) {
        fwrite(text->data, 1, text->length, stream);
    }
}

/* Of most findings, only the compiler can tell whether their code is ever compiled. */
static bool is_fatal(const ada_finding *finding) {
    return (finding->kind == ADA_FIND_ARCH_GUARD || finding->kind == ADA_FIND_ENUM_NUMBER) &&
           finding->diagnostic.level == ADA_ERROR;
}

/* CUTLASS has thousands of instructions for later cards, which would bury any error. */
enum { SHOWN_OF_A_KIND = 20 };

/* Shows the errors, or else the warnings. Returns an exit status. */
static int show_findings(const ada_unit *unit, bool fatal) {
    size_t counts[ADA_FINDING_KIND_COUNT] = {0};
    ada_buffer lines = {0};
    bool on_terminal = isatty(STDERR_FILENO);
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(unit, i)); i++) {
        ADA_EACH_FINDING(finding, &file->ported->findings, 0) {
            const ada_diagnostic *found = &finding->diagnostic;
            if (!file->first || found->level == ADA_NOTE || is_fatal(finding) != fatal) {
                continue;
            }
            const size_t earlier = counts[finding->kind]++;
            if (earlier == SHOWN_OF_A_KIND) {
                ada_buffer_format(&lines, "%s: note: `torchada check` lists the rest [%s]\n",
                                  file->path, found->id);
            }
            if (earlier >= SHOWN_OF_A_KIND) {
                continue;
            }
            ada_buffer_format(&lines, "%s:%zu:%zu: %s: %s [%s]\n", file->path, found->line,
                              found->column, fatal ? "error" : "warning", found->message,
                              found->id);
            if (on_terminal) {
                ada_finding_show_place(finding, &lines);
            }
        }
    }
    print(&lines, stderr);
    int status = fatal && lines.length ? ADA_EXIT_FAILED : ada_check_memory(lines.failed);
    ada_buffer_free(&lines);
    return status;
}

/* If it is PyTorch's, a test for the card would be false, and the work would go to the CPU. */
static int refuse_unsure_device(const ada_unit *unit) {
    const unsigned both = ADA_USES_TORCH_SCOPE | ADA_USES_OWN_NAMES;
    if ((unit->uses & both) != both) {
        return 0;
    }
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(unit, i)); i++) {
        if (file->ported->uses & ADA_USES_BARE_DEVICE) {
            return ada_error(ADA_EXIT_FAILED, "ambiguous-name",
                             "'kCUDA' in '%s' may be PyTorch's or the project's. Add the rule "
                             "'replace kCUDA => kPrivateUse1' or 'keep kCUDA' to TORCHADA_RULES",
                             file->path);
        }
    }
    return 0;
}

static int refuse_wrong_code(const ada_unit *unit) {
    const int status = show_findings(unit, true);
    return status ? status : refuse_unsure_device(unit);
}

static void note_findings(const ada_unit *unit) {
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(unit, i)); i++) {
        /* Sources in many folders reach one header, which is listed once. */
        const char *path = strstr(file->path, "/../") ? file->real : file->path;
        ADA_EACH_FINDING(finding, &file->ported->findings, 0) {
            if (file->first) {
                ada_journal_note_finding(path, finding);
            }
        }
    }
}

static void note_dropped(const ada_compilation *of) {
    const ada_request *request = &of->build->request;
    ada_request_report_dropped(request, of->device);
    const ada_search_folder *folder = ada_search_first(&of->search, ADA_FOLDER_TOOLKIT);
    if (folder && ada_is_folder(folder->path) &&
        !ada_folder_has(folder->path, "../nvvm/libdevice/README") && !request->no_notes) {
        ada_say(ADA_NOTE, "dropped-option", "dropped '%s %s', which is NVIDIA's toolkit",
                folder->option, folder->path);
    }
}

static int show(const ada_compilation *self, int status) {
    const ada_request *request = &self->build->request;
    note_dropped(self);
    int showing = request->no_warnings ? 0 : show_findings(&self->unit, false);
    print(&self->printed, stdout);
    if (status || !request->no_notes) {
        ada_dialect_note_standard(self);
    }
    if (status || !request->quiet) {
        print(&self->messages, stderr);
    }
    if (status == ADA_EXIT_FAILED && !self->gave_up) {
        ada_guards_explain(self);
    }
    return status ? status : showing;
}

static int compile(ada_compilation *self) {
    const ada_request *request = &self->build->request;
    int status = ada_rounds_start(self);
    status = status ? status : refuse_wrong_code(&self->unit);
    bool incremental = self->output && request->goal == ADA_MAKE_OBJECT && request->incremental;
    uint64_t key = incremental && !status ? ada_records_key(self) : 0;
    if (status || (incremental && ada_records_hold(self, key))) {
        return status;
    }
    if (incremental && !request->quiet) {
        printf("torchada: compiling %s\n", self->source);
    }
    status = show(self, ada_rounds_run(self));
    if (!status && self->found_more) {
        status = refuse_wrong_code(&self->unit);
    }
    status = status ? status : ada_rounds_finish(self);
    if (status || request->dry_run) {
        return status;
    }
    if (self->goal == ADA_MAKE_OBJECT) {
        note_findings(&self->unit);
    }
    return ada_records_write(self, incremental ? &key : NULL);
}

static int choose_compiler(ada_compilation *self) {
    const ada_request *request = &self->build->request;
    self->device = request->language ? ada_word_in(request->language, "musa")
                                     : ada_is_device_source(self->source);
    if (!self->device) {
        ada_toolchain_add_host(request, &self->compiler);
        return 0;
    }
    int status = ada_toolchain_add_mcc(&self->compiler);
    return status ? status : ada_toolchain_targets(request, &self->targets);
}

static void free_compilation(ada_compilation *self) {
    ada_unit_free(&self->unit);
    ada_words_free(&self->macros);
    ada_words_free(&self->torch);
    ada_words_free(&self->command);
    ada_depfile_free(&self->listing);
    ada_buffer_free(&self->inputs);
    ada_buffer_free(&self->printed);
    ada_buffer_free(&self->messages);
    ada_buffer_free(&self->answers.lines);
    ada_search_free(&self->search);
    ada_words_free(&self->compiler);
    ada_words_free(&self->targets);
}

int ada_step_compile(const ada_build *self, const char *source, ada_goal goal, const char *output) {
    if (!ada_is_file(source)) {
        return ada_error(ADA_EXIT_FAILED, "cannot-read", "cannot read '%s': %s", source,
                         access(source, F_OK) ? strerror(errno) : "it is not a file");
    }
    ada_compilation step = {.build = self, .source = source, .goal = goal, .output = output};
    const char *result = self->request.goal == ADA_MAKE_BINARY ? self->request.output : output;
    int status = ada_shadow_open(&step.shadow, source, result ? result : "");
    if (status) {
        return status;
    }
    ada_search_read(&step.search, &self->request, ada_request_is_c(&self->request, source));
    status = choose_compiler(&step);
    status = status ? status : compile(&step);
    bool keep = self->request.keeps;
    if (keep) {
        ada_say(ADA_NOTE, "kept", "the ported copy is %s", ada_shadow_path(&step.shadow, source));
    }
    free_compilation(&step);
    ada_shadow_close(&step.shadow, keep);
    return status;
}
