#include "driver/steps.h"

#include "base/process.h"
#include "base/text.h"
#include "driver/depfile.h"
#include "driver/publish.h"
#include "driver/stamp.h"
#include "driver/toolchain.h"
#include "driver/unit.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char device_suffixes[] = "cu cuh mu muh";

typedef struct {
    const ada_build *build;
    const char *source, *stop, *output;
    ada_shadow shadow;
    ada_unit unit;
    ada_words command;
} compilation;

bool ada_is_source(const ada_build *self, const char *path) {
    return ada_suffix_in(path, device_suffixes) || ada_suffix_in(path, "c cc cpp cxx c++ s") ||
           ((self->request.language || self->request.stop) && !ada_suffix_in(path, "o a so"));
}

int ada_step_check_write(ada_status status, const char *path) {
    return status == ADA_OK ? 0
                            : ada_error(ADA_EXIT_FAILED, "cannot-write", "cannot write '%s': %s",
                                        path, ada_status_text(status));
}

/* Holds if the output cannot be made under another name: a device, or one with files beside it. */
static bool is_written_in_place(const ada_request *request, const char *output) {
    return !ada_is_replaceable(output) ||
           ada_request_has(request, "--dryrun --coverage -ftest-coverage -fprofile-arcs "
                                    "-gsplit-dwarf -ftime-trace -fsyntax-only");
}

int ada_step_make(const ada_build *self, ada_shadow *shadow, ada_words *command,
                  const char *output) {
    bool direct = is_written_in_place(&self->request, output);
    const char *made = direct ? output : ada_shadow_scratch(shadow, "output");
    ada_words_add(command, "-o");
    ada_words_add(command, made);
    int status = ada_toolchain_run(&self->request, shadow, command);
    return status || direct ? status : ada_step_check_write(ada_publish(made, output), output);
}

/* The command as torch_musa gives it, but for the files that it reads and writes. */
static int prepare(compilation *self) {
    const ada_request *request = &self->build->request;
    const char *language = request->language;
    const char *home = ada_musa_home();
    ada_words *command = &self->command;
    bool device =
        language ? ada_word_in(language, "musa") : ada_suffix_in(self->source, device_suffixes);
    int status = 0;
    if (device) {
        status = ada_toolchain_add_mcc(command);
        language = "musa";
    } else {
        ada_toolchain_add_host(request, command);
        language = !language && !request->host_dialect && ada_suffix_in(self->source, "c")
                       ? "c"
                       : language;
    }
    status = status ? status : ada_unit_port(&self->unit, request, self->source, device, command);
    if (!status && device) {
        status = ada_toolchain_add_targets(request, command);
        /* nvcc optimises device code unless it is told not to, and clang only if it is told to. */
        if (!ada_request_has(request, "-O0 -O1 -O2 -O3 -O4 -Os -Oz -Og -Ofast")) {
            ada_words_add(command, "-O2");
        }
        /* torch_musa always passes this, and an object may end up in a library without asking. */
        if (!ada_request_has(request, "-fPIC -fpic -fno-PIC -fno-pic")) {
            ada_words_add(command, "-fPIC");
        }
    } else if (home) {
        ada_words_format(command, "-I%s/include", home);
    }
    if (ada_request_has_prefix(request, "-g")) {
        ada_words_format(command, "-fdebug-prefix-map=%s/=/", self->shadow.root);
    }
    if (language) {
        ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-x", language}, command);
    }
    ada_words_add(command, ada_shadow_path(&self->shadow, self->source));
    return status;
}

/* Only the preprocessor knows what #include MACRO means. Each round may show further headers. */
static int discover(compilation *self) {
    const char *listing = ada_shadow_scratch(&self->shadow, "found.d");
    ada_words command = {0};
    ada_words_extend(&command, &self->command);
    ada_words_split(&command, "-M -MG -MF", " ");
    ada_words_add(&command, listing);
    int status = 0;
    for (bool grew = true; grew && !status;) {
        ada_depfile found = {0};
        ada_buffer ignored = {0};
        grew = false;
        ada_process_run(&command, (ada_process_options){.output = &ignored, .silent = true});
        if (ada_depfile_read(&found, listing, "") == ADA_OK) {
            status = ada_unit_discover(&self->unit, &found.inputs, &grew);
        }
        ada_buffer_free(&ignored);
        ada_depfile_free(&found);
    }
    ada_words_free(&command);
    return status;
}

/* Where the user wants a make rule, or NULL. */
static const char *depfile_path(compilation *self) {
    const ada_request *request = &self->build->request;
    if (ada_word_in(self->stop, "-M -MM")) {
        return request->depfile ? request->depfile : self->output ? self->output : "-";
    }
    const char *stem = self->output && request->stop ? self->output : basename(self->source);
    if (!request->depfile_kind || request->depfile) {
        return request->depfile_kind ? request->depfile : NULL;
    }
    return ada_words_format(&self->shadow.pool, "%.*s.d", ada_stem_length(stem), stem);
}

static int write_records(compilation *self, const char *listing, const char *depfile,
                         const uint64_t *key) {
    const ada_request *request = &self->build->request;
    ada_depfile rule = {0};
    ada_status result = ada_depfile_read(&rule, listing, self->shadow.root);
    int status = result == ADA_OK ? 0
                                  : ada_error(ADA_EXIT_FAILED, "no-depfile",
                                              "the compiler did not list the headers of '%s': %s",
                                              self->source, ada_status_text(result));
    /* The stamp needs no rule files: its key has the ported text, and so only what they changed. */
    ADA_EACH_WORD(name, &request->rules) {
        if (!ada_bundled_rules(*name)) {
            ada_words_add(&rule.inputs, *name);
        }
    }
    status = status ? status : ada_check_memory(false);
    if (!status && depfile) {
        status = ada_step_check_write(
            ada_depfile_write(&rule, depfile, ada_request_has(request, "-MP")), depfile);
        ada_words_add(&rule.own, depfile);
    }
    /* It comes last, as it says that all else is done. */
    if (!status && key) {
        status = ada_step_check_write(
            ada_stamp_write(self->output, *key, &rule.own, &rule.installed), self->output);
    }
    ada_depfile_free(&rule);
    return status;
}

static int run(compilation *self, const char *depfile, const uint64_t *key) {
    const ada_request *request = &self->build->request;
    const char *listing = ada_shadow_scratch(&self->shadow, "headers.d");
    bool only_listing = ada_word_in(self->stop, "-M -MM");
    ada_words *command = &self->command;
    ada_words_add(command, self->stop);
    if (depfile || key) {
        if (!only_listing) {
            ada_words_add(command, request->depfile_kind ? request->depfile_kind : "-MD");
        }
        ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-MF", listing}, command);
        if (!only_listing && self->output && !ada_request_has(request, "-MT -MQ")) {
            const char *target = request->output ? request->output : self->output;
            ada_flag_add(&(ada_flag){ADA_FLAG_COMMON, "-MQ", target}, command);
        }
    }
    int status = self->output && !only_listing
                     ? ada_step_make(self->build, &self->shadow, command, self->output)
                     : ada_toolchain_run(request, &self->shadow, command);
    bool recorded = (depfile || key) && !ada_request_has(request, "--dryrun");
    return status || !recorded ? status : write_records(self, listing, depfile, key);
}

static int compile(compilation *self) {
    const ada_request *request = &self->build->request;
    int status = prepare(self);
    if (status) {
        return status;
    }
    bool computing = ada_words_count(&self->unit.computing);
    bool incremental = self->output && request->stop && ada_word_in(self->stop, "-c") &&
                       ada_request_has(request, "--torchada-incremental");
    uint64_t key = ada_stamp_hash_command(self->unit.fingerprint, &self->command);
    /* What discovery will port is not in the key, so all that could change it has to be. */
    key ^= computing ? ada_porter_fingerprint(self->build->porter) : 0;
    const char *depfile = depfile_path(self);
    key = depfile ? ada_hash(key, depfile, strlen(depfile)) : key;
    if (incremental && ada_stamp_holds(self->output, key)) {
        return 0;
    }
    if (incremental) {
        printf("torchada: compiling %s\n", self->source);
    }
    status = computing ? discover(self) : 0;
    if (!ada_request_has(request, "-w")) {
        ada_request_report_dropped(request);
        fwrite(self->unit.findings.length ? self->unit.findings.data : "", 1,
               self->unit.findings.length, stderr);
    }
    return status ? status : run(self, depfile, incremental ? &key : NULL);
}

int ada_step_compile(const ada_build *self, const char *source, const char *stop,
                     const char *output) {
    struct stat info;
    if (stat(source, &info) != 0 || !S_ISREG(info.st_mode)) {
        return ada_error(ADA_EXIT_FAILED, "cannot-read", "cannot read '%s': %s", source,
                         access(source, F_OK) ? strerror(errno) : "it is not a file");
    }
    compilation step = {.build = self, .source = source, .stop = stop, .output = output};
    const char *result = self->request.stop ? output : self->request.output;
    int status = ada_shadow_open(&step.shadow, source, result ? result : "");
    if (status) {
        return status;
    }
    step.unit = (ada_unit){.porter = self->porter,
                           .excludes = &self->excludes,
                           .shadow = &step.shadow,
                           .fingerprint = ADA_HASH_START};
    status = compile(&step);
    bool keep = ada_request_has(&self->request, "--keep");
    if (keep) {
        fprintf(stderr, "torchada: note: the ported copy is %s [kept]\n",
                ada_shadow_path(&step.shadow, source));
    }
    ada_words_free(&step.command);
    ada_unit_free(&step.unit);
    ada_shadow_close(&step.shadow, keep);
    return status;
}
