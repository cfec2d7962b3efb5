#include "driver/rounds.h"

#include "driver/agreement.h"
#include "driver/command.h"
#include "driver/defines.h"
#include "driver/dialect.h"
#include "driver/output.h"
#include "driver/pasted.h"
#include "driver/prelude.h"
#include "driver/stage.h"
#include "driver/system_headers.h"
#include "driver/toolchain.h"
#include "driver/torch.h"

#include <stdlib.h>
#include <unistd.h>

/* mcc would print the text of both its passes, and nvcc prints this one's. */
#define DEVICE_PASS "--musa-device-only"

static int port(ada_compilation *self) {
    ada_status status = ada_unit_port(&self->unit);
    if (status == ADA_OK || !self->unit.failed) {
        return ada_check_memory(status != ADA_OK);
    }
    const char *charset = self->unit.charset;
    return ada_error(ADA_EXIT_FAILED, "cannot-read", "cannot read '%s'%s%s: %s", self->unit.failed,
                     charset ? " as " : "", charset ? charset : "", ada_status_text(status));
}

/* Ports the files that wait, and the macros, which may name more. Then it makes the command. */
static int settle(ada_compilation *self) {
    const ada_request *request = &self->build->request;
    int status = port(self);
    ada_words_free(&self->macros);
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        if (!status && flag->kind == ADA_FLAG_COMMON && ada_word_in(flag->text, "-D -U")) {
            ada_defines_port(flag, &self->unit, &self->shadow, &self->macros);
        }
    }
    status = status ? status : port(self);
    ada_buffer pasted = {0};
    ada_pasted_define(&self->unit, &pasted);
    /* nvcc tells host sources too, and a host's compiler does not. */
    if (!status && (self->unit.uses & ADA_USES_ARCH_LIST) && !request->host_dialect &&
        !ada_words_count(&self->targets)) {
        status = ada_toolchain_targets(request, &self->targets);
    }
    if (!status && self->device) {
        ada_dialect_ask(self);
    }
    self->unit.hides_vector_math = ada_answers_fail(&self->answers, ADA_FAILS_VECTOR_MATH, "");
    self->unit.has_plain_pair = ada_answers_fail(&self->answers, ADA_FAILS_PAIR, "");
    ada_prelude_compose(&self->unit, &self->macros, self->device ? &self->answers : NULL);
    ada_buffer_add(&self->unit.prelude, pasted.data, pasted.length);
    self->unit.prelude.failed = self->unit.prelude.failed || pasted.failed;
    ada_buffer_free(&pasted);
    if (self->goal == ADA_MAKE_OBJECT) {
        ada_agreement_add_mark(&self->unit, &self->unit.prelude);
    }
    ada_command_make(self);
    return status ? status
                  : ada_check_memory(self->unit.prelude.failed || self->answers.lines.failed);
}

int ada_rounds_start(ada_compilation *self) {
    const ada_build *build = self->build;
    self->unit = (ada_unit){.porter = build->porter,
                            .excludes = &build->excludes,
                            .search = &self->search,
                            .charset = build->request.charset,
                            .mode = build->mode,
                            .device = self->device};
    self->unit.mode.ptx.stage = self->device ? ADA_PTX_BUILDING : ADA_PTX_FOR_HOST;
    if (self->device) {
        ADA_EACH_WORD(target, &self->targets) {
            self->unit.is_for_wide_warp =
                self->unit.is_for_wide_warp || strcmp(*target, "mp_31") < 0;
        }
        ada_profile_fit(&self->unit.mode.numbers, &build->request, &self->targets);
    }
    ada_unit_add(&self->unit, self->source);
    ada_unit_add_all_forced(&self->unit, &build->request);
    if (ada_search_first(&self->search, ADA_FOLDER_TORCH)) {
        ada_torch_options(&build->request, &self->torch);
    }
    return settle(self);
}

static const char *listing_of(ada_compilation *self) {
    return ada_shadow_scratch(&self->shadow, "headers.d");
}

/* Runs the command with more options, and reads the list of what it read, if it wrote one. */
static int run_listing(ada_compilation *self, const ada_words *more, bool shown) {
    const char *listing = listing_of(self);
    ada_words command = {0};
    ada_words_extend(&command, &self->command);
    ada_words_extend(&command, more);
    ada_buffer ignored = {0};
    unlink(listing);
    const ada_process_options options = {.output = shown ? &self->printed : &ignored,
                                         .errors = shown ? &self->messages : NULL,
                                         .silent = !shown,
                                         .unset = ada_search_variables};
    int status = shown ? ada_toolchain_run(&self->build->request, &self->shadow, &command, options)
                       : ada_process_run(&command, options);
    ada_depfile_free(&self->listing);
    if (ada_depfile_read(&self->listing, listing) == ADA_NO_MEMORY) {
        status = ada_check_memory(true);
        self->gave_up = true;
    }
    ada_buffer_free(&ignored);
    ada_words_free(&command);
    return status;
}

/* Adds the project's headers that the compiler read as they are. Returns whether any is new. */
static bool add_unported(ada_compilation *self) {
    bool grew = false;
    ada_buffer_clear(&self->inputs);
    ADA_EACH_WORD(listed, &self->listing.inputs) {
        ada_input input = {.path = *listed};
        input.reading = ada_stage_explain(&self->unit, &self->shadow, &input.path);
        ada_buffer_add(&self->inputs, &input, sizeof input);
        if (input.reading == ADA_READ_UNPORTED && ada_unit_add(&self->unit, input.path)) {
            grew = true;
        }
    }
    grew = grew || ada_system_headers_add(self);
    self->gave_up = self->gave_up || (self->inputs.failed && ada_check_memory(true));
    self->found_more = self->found_more || grew;
    return grew;
}

static int restage(ada_compilation *self) {
    int status = settle(self);
    status = status ? status : ada_stage_write(&self->unit, &self->shadow);
    self->gave_up = self->gave_up || status;
    return status;
}

static bool discover_with(ada_compilation *self, const ada_words *options) {
    bool grew = false;
    while (!self->gave_up) {
        run_listing(self, options, false);
        if (!add_unported(self)) {
            break;
        }
        grew = true;
        restage(self);
    }
    return grew;
}

/* Asks the preprocessor alone, which is quicker, and goes on past a header that it cannot find.
 * Each round may show further headers. Returns whether there were any. */
static bool discover(ada_compilation *self) {
    ada_words options = {0};
    ada_words_split(&options, "-M -MG -MF", " ");
    ada_words_add(&options, listing_of(self));
    bool grew = discover_with(self, &options);
    /* mcc's list is that of its last pass, which is the host's. */
    if (self->device && (self->unit.uses & ADA_USES_SIDES)) {
        ada_words_add(&options, DEVICE_PASS);
        grew = discover_with(self, &options) || grew;
    }
    ada_words_free(&options);
    return grew;
}

/* The text that the device's pass would compile. */
static int preprocess(ada_compilation *self, ada_buffer *text) {
    ada_words command = {0};
    ada_words_extend(&command, &self->command);
    ada_words_add(&command, "-E");
    ada_words_split(&command, self->device ? DEVICE_PASS : "", " ");
    const int status = ada_process_run(
        &command,
        (ada_process_options){.output = text, .silent = true, .unset = ada_search_variables});
    ada_words_free(&command);
    return status;
}

static void set_stage(ada_compilation *self, ada_ptx_stage stage) {
    if (!self->gave_up) {
        self->gave_up = ada_check_memory(ada_unit_set_stage(&self->unit, stage) != ADA_OK);
    }
    if (!self->gave_up) {
        restage(self);
    }
}

/* See port/survey.h. If the preprocessor fails, so will the compiler, which says why. */
static void survey(ada_compilation *self) {
    ada_buffer text = {0};
    if (!(self->unit.uses & ADA_USES_PTX_MACROS)) {
        return;
    }
    ada_survey_free(&self->unit.survey);
    set_stage(self, ADA_PTX_SURVEYING);
    if (!self->gave_up) {
        preprocess(self, &text);
        const ada_span whole = {text.length ? text.data : "", text.length};
        self->gave_up =
            ada_check_memory(text.failed || !ada_survey_read(&self->unit.survey, whole));
    }
    set_stage(self, ADA_PTX_SURVEYED);
    ada_buffer_free(&text);
}

static int stage(ada_compilation *self) {
    int status = ada_stage_write(&self->unit, &self->shadow);
    self->gave_up = status;
    if ((self->unit.uses & ADA_USES_COMPUTED) || ada_system_headers_are_named(&self->unit)) {
        discover(self);
    }
    survey(self);
    return self->gave_up ? ADA_EXIT_FAILED : 0;
}

static bool wants_colour(void) {
    const char *plain = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(plain && *plain) && terminal &&
           !ada_word_in(terminal, "dumb");
}

/* The listing is always of every header: one that -MMD leaves out may be the project's. */
static void add_outputs(ada_compilation *self, const char *draft, ada_words *options) {
    const ada_request *request = &self->build->request;
    bool only_listing = self->goal == ADA_MAKE_DEPFILE;
    ada_words_add(options, ada_goal_option(self->goal));
    if (self->device && self->goal == ADA_MAKE_TEXT) {
        ada_words_add(options, DEVICE_PASS);
    }
    if (only_listing || request->writes_depfile || !request->dry_run) {
        ada_words_split(options, only_listing ? "-MF" : "-MD -MF", " ");
        ada_words_add(options, listing_of(self));
        if (draft && !request->names_rule_target) {
            ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-MQ",
                                     request->output ? request->output : self->output},
                         options);
        }
    }
    if (wants_colour() && !request->chooses_colour) {
        ada_words_add(options, "-fdiagnostics-color=always");
    }
    if (draft) {
        ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-o", draft}, options);
    }
}

int ada_rounds_run(ada_compilation *self) {
    bool writes = self->output && self->goal != ADA_MAKE_DEPFILE;
    self->draft =
        writes ? ada_output_draft(&self->build->request, &self->shadow, self->output) : NULL;
    bool may_miss = ada_words_count(&self->unit.unfound) ||
                    ada_search_first(&self->search, ADA_FOLDER_OWN) ||
                    (self->unit.uses & ADA_USES_HIDDEN_LOOKUP);
    ada_words options = {0};
    add_outputs(self, self->draft, &options);
    int status = stage(self);
    for (bool again = true; again && !self->gave_up;) {
        status = run_listing(self, &options, true);
        const bool is_listed = self->listing.targets.length != 0;
        again = add_unported(self);
        if (again) {
            restage(self);
        }
        /* A header that was not ported may be the very cause, and a failure may leave no list. */
        if (status == ADA_EXIT_FAILED && !is_listed && may_miss && discover(self)) {
            again = true;
        }
        if (again) {
            survey(self);
        }
    }
    ada_words_free(&options);
    return self->gave_up ? ADA_EXIT_FAILED : status;
}

int ada_rounds_finish(const ada_compilation *self) {
    return self->draft ? ada_output_finish(self->draft, self->output) : 0;
}
