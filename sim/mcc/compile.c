/* The device's pass is clang's for NVIDIA, stopped before it makes any PTX. Its IR is compiled for
 * the CPU, and joined to the host's object, whose constructor registers the kernels. */
#include "compile.h"

#include "card/model.h"
#include "clang.h"
#include "lower.h"
#include "thrust.h"

#include "base/file.h"
#include "base/process.h"

#include <sim/launch.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* clang knows the language only as CUDA, so its macros for that go. The release decides by which
 * calls it launches a kernel. */
static const char *const language[] = {"-x",
                                       "cuda",
                                       "--cuda-path=/dev/null",
                                       "-nocudainc",
                                       "-nocudalib",
                                       "-Wno-unknown-cuda-version",
                                       "-Wno-unused-command-line-argument",
                                       "-Xclang",
                                       "-target-sdk-version=10.1",
                                       "-U__CUDA__",
                                       "-U__CUDA_ARCH__",
                                       "-U__NVPTX__",
                                       "-U__PTX__",
                                       "-D__MUSACC__",
                                       "-D__MUSA__",
                                       NULL};

/* Device code reads one type through a pointer to another as a matter of course. The lines and the
 * names of blocks show where a thread returns. */
static const char *const device_output[] = {"-S",
                                            "-emit-llvm",
                                            "-Xclang",
                                            "-disable-llvm-passes",
                                            "-fno-strict-aliasing",
                                            "-fno-strict-float-cast-overflow",
                                            "-fno-discard-value-names",
                                            "-o",
                                            "-",
                                            NULL};

static const char *const with_lines[] = {"-gline-tables-only", "-fdebug-compilation-dir=.", NULL};
static const char *const with_debugging[] = {"--cuda-noopt-device-debug", NULL};

/* The address sanitizer can be made to call out for each access, and then needs no library. */
static const char *const checks[] = {"-asan-instrumentation-with-call-threshold=0",
                                     "-asan-memory-access-callback-prefix=ada_sim_checked_",
                                     "-asan-stack=0",
                                     "-asan-globals=0",
                                     "-asan-opt-globals=0",
                                     "-asan-opt-same-temp=0",
                                     "-asan-opt-stack=1",
                                     "-asan-instrument-byval=0",
                                     "-asan-guard-against-version-mismatch=0",
                                     "-asan-with-comdat=0",
                                     NULL};

typedef struct {
    ada_mcc_job *job;
    const char *source;
    bool is_musa;
    ada_lowering how;
    const char *device_object; /* NULL if there is no device code */
    int device_status;
} compilation;

const char *ada_mcc_scratch_file(ada_mcc_job *job) {
    return ada_words_format(&job->pool, "/dev/fd/%d", memfd_create("object", 0));
}

/* A scratch file with those bytes, or NULL. */
static const char *keep(ada_mcc_job *job, const ada_buffer *bytes) {
    const int file = memfd_create("kept", 0);
    return ada_write_all(file, bytes->data, bytes->length) == ADA_OK
               ? ada_words_format(&job->pool, "/dev/fd/%d", file)
               : NULL;
}

static void add_all(ada_words *command, const char *const *words) {
    for (; *words; words++) {
        ada_words_add(command, *words);
    }
}

static void add_output(ada_words *command, const char *output) {
    if (output) {
        add_all(command, (const char *[]){"-o", output, NULL});
    }
}

static int run(ada_words *command, ada_process_options options) {
    const int status = ada_process_run(command, options);
    ada_words_free(command);
    return status;
}

/* All of a pass's command but what it writes. */
static void start_pass(compilation *self, bool for_device, ada_words *command) {
    const ada_mcc_job *job = self->job;
    ada_words_extend(command, &job->clang);
    if (self->is_musa) {
        add_all(command, language);
        ada_words_add(command, for_device ? "--cuda-device-only" : "--cuda-host-only");
        ada_words_format(command, "-DADA_SIM_ARCH=%d", job->arch);
        ada_words_format(command, "-DADA_SIM_WARP_SIZE=%d",
                         ada_sim_model_for(job->arch)->warp.value);
        ada_words_format(command, "-DADA_SIM_IMAGE=%s", self->how.image);
        ada_words_format(command, "-isystem%s/compiler/include", job->sdk);
        ada_words_format(command, "-include%s/compiler/prelude.hpp", job->sdk);
    } else {
        add_all(command, (const char *[]){"-x", "c++", NULL});
    }
    if (for_device) {
        ada_words_format(command, "-D__MUSA_ARCH__=%d", job->arch);
    }
    if (for_device && job->relocatable) {
        ada_words_add(command, "-fgpu-rdc");
        ada_words_format(command, "-cuid=%s", self->how.image);
    }
    ada_words_extend(command, &job->common);
    ada_words_extend(command, &job->machine);
    ada_words_extend(command, &job->preprocessor);
    ada_words_format(command, "-isystem%s/include", job->sdk);
    if (self->is_musa) {
        ada_mcc_add_thrust(job->sdk, command);
    }
    ada_words_add(command, self->source);
}

/* clang would name the rule, and its file, for the scratch file that it writes. */
static void add_depfile(const ada_mcc_job *job, const char *object, ada_words *command) {
    const ada_words *given = &job->depfile;
    ada_words_extend(command, given);
    if (object && (ada_words_have(given, "-MD") || ada_words_have(given, "-MMD"))) {
        if (!ada_words_have(given, "-MF")) {
            ada_words_format(command, "-MF%.*s.d", ada_stem_length(object), object);
        }
        if (!ada_words_have(given, "-MT") && !ada_words_have(given, "-MQ")) {
            ada_words_format(command, "-MQ%s", object);
        }
    }
}

/* An extension has hundreds of variants of each kernel, and runs few. So only a small source gets
 * what makes the loop over a block's threads as quick as one written by hand. A huge one,
 * which would take the optimiser many minutes, gets nothing. */
static int choose_optimisation(const ada_mcc_job *job, const ada_buffer *code) {
    enum { MUCH_CODE = 1280 * 1024, TOO_MUCH_CODE = 4 * 1024 * 1024 };
    if (!job->optimises || code->length >= TOO_MUCH_CODE) {
        return 0;
    }
    return code->length < MUCH_CODE ? 3 : 1;
}

static void add_optimisation(int level, ada_words *command) {
    static const char *const most[] = {"-O3",
                                       "-mllvm",
                                       "-unroll-partial-threshold=150",
                                       "-mllvm",
                                       "-unroll-max-count=4",
                                       "-mllvm",
                                       "-disable-lsr",
                                       NULL};
    if (level == 3) {
        add_all(command, most);
    } else {
        ada_words_format(command, "-O%d", level);
    }
}

static int compile_for_cpu(compilation *self, const ada_buffer *code) {
    ada_mcc_job *job = self->job;
    ada_words command = {0};
    ada_words_extend(&command, &job->clang);
    ada_words_extend(&command, &job->machine);
    add_optimisation(self->how.optimisation, &command);
    add_all(&command, (const char *[]){"-fPIC", "-w", "-c", NULL});
    if (self->how.has_checks) {
        ada_words_add(&command, "-fsanitize=address");
        for (const char *const *option = checks; *option; option++) {
            add_all(&command, (const char *[]){"-mllvm", *option, NULL});
        }
    }
    add_all(&command, (const char *[]){"-x", "ir", "-", NULL});
    self->device_object = ada_mcc_scratch_file(job);
    add_output(&command, self->device_object);
    return run(&command, (ada_process_options){.input = code});
}

static int lower(compilation *self, ada_buffer *code) {
    ada_buffer support = {0};
    ada_buffer lowered = {0};
    const char *path =
        ada_words_format(&self->job->pool, "%s/compiler/" ADA_MCC_MACHINE ".ll", self->job->sdk);
    int status = 1;
    self->how.optimisation = choose_optimisation(self->job, code);
    if (ada_read_file(path, &support, NULL) != ADA_OK ||
        !ada_buffer_add(code, support.data, support.length)) {
        ada_mcc_refuse(strerror(errno), path);
    } else if (ada_lower_device_code((ada_span){code->data, code->length}, self->how, self->source,
                                     &lowered)) {
        ada_buffer_free(code);
        status = lowered.length ? compile_for_cpu(self, &lowered) : 0;
    }
    ada_buffer_free(&support);
    ada_buffer_free(&lowered);
    return status;
}

/* With a `listed` object, this pass writes the depfile. */
static int compile_device_side(compilation *self, const char *listed) {
    const ada_mcc_job *job = self->job;
    ada_words command = {0};
    ada_buffer code = {0};
    start_pass(self, true, &command);
    if (listed) {
        add_depfile(job, listed, &command);
    }
    add_all(&command, device_output);
    ada_words_add(&command, job->optimises ? "-O2" : "-O0");
    add_all(&command, job->debugs ? with_debugging : with_lines);
    int status = run(&command, (ada_process_options){.output = &code});
    status = status ? status : lower(self, &code);
    ada_buffer_free(&code);
    return status;
}

static void compile_device_side_meanwhile(void *context) {
    compilation *self = context;
    self->device_status = compile_device_side(self, NULL);
}

static int join(compilation *self, const ada_buffer *host_object, const char *output) {
    const char *host = keep(self->job, host_object);
    if (!host) {
        return ada_mcc_refuse(strerror(errno), self->source);
    }
    ada_words command = {0};
    ada_words_extend(&command, &self->job->clang);
    add_all(&command,
            (const char *[]){"-r", "-nostdlib", "-no-pie", "-w", host, self->device_object, NULL});
    add_output(&command, output);
    return run(&command, (ada_process_options){0});
}

/* The passes run side by side. As with the real mcc, an error in the first hides the second's
 * messages, and the depfile is the second's. */
static int compile_both_sides(compilation *self, const char *output) {
    ada_words command = {0};
    ada_buffer messages = {0};
    ada_buffer object = {0};
    start_pass(self, false, &command);
    add_depfile(self->job, output, &command);
    /* clang registers kernels only if it has a binary to embed. */
    add_all(&command, (const char *[]){"-c", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                                       "/dev/null", "-o", "-", NULL});
    int status = run(&command, (ada_process_options){.output = &object,
                                                     .errors = &messages,
                                                     .meanwhile = compile_device_side_meanwhile,
                                                     .context = self});
    if (!self->device_status && messages.length) {
        fwrite(messages.data, 1, messages.length, stderr);
    }
    ada_buffer_free(&messages);
    status = self->device_status ? self->device_status : status;
    status = status ? status : join(self, &object, output);
    ada_buffer_free(&object);
    return status;
}

/* A module is a shared library of the device's code alone. */
static int compile_module(compilation *self, const char *output) {
    self->how.image = ADA_SIM_MODULE_SYMBOL;
    self->how.is_module = true;
    int status = compile_device_side(self, output);
    ada_words inputs = {0};
    add_all(&inputs, (const char *[]){"-shared", self->device_object, "-lmusart", NULL});
    status = status ? status : ada_mcc_link(self->job, &inputs, output);
    ada_words_free(&inputs);
    return status;
}

static int run_one_pass(compilation *self, bool for_device, const char *stop, const char *output) {
    ada_words command = {0};
    start_pass(self, for_device, &command);
    add_depfile(self->job, ada_word_in(stop, "-c -S") ? output : NULL, &command);
    ada_words_add(&command, stop);
    add_output(&command, output);
    return run(&command, (ada_process_options){0});
}

/* No two objects of a program may have the same. */
static const char *name_image(ada_mcc_job *job, const char *source) {
    const ada_words *const lists[] = {&job->common, &job->preprocessor};
    ada_buffer text = {0};
    char path[PATH_MAX] = "";
    const char *whole = realpath(source, path) ? path : source;
    uint64_t hash = ada_hash(ADA_HASH_START, whole, strlen(whole));
    if (ada_is_file(source) && ada_read_file(source, &text, NULL) == ADA_OK) {
        hash = ada_hash(hash, text.data, text.length);
    }
    for (size_t i = 0; i < ADA_COUNT(lists); i++) {
        ADA_EACH_WORD(word, lists[i]) {
            hash = ada_hash(hash, *word, strlen(*word) + 1);
        }
    }
    ada_buffer_free(&text);
    return ada_words_format(&job->pool, "ada_sim_image_%016" PRIx64, hash);
}

/* Both passes read the source, which a pipe would give to only one. */
static const char *keep_input(ada_mcc_job *job) {
    ada_buffer text = {0};
    const char *kept = ada_read_all(STDIN_FILENO, &text, NULL) == ADA_OK ? keep(job, &text) : NULL;
    ada_buffer_free(&text);
    return kept;
}

int ada_mcc_compile(ada_mcc_job *job, const char *source, const char *stop, const char *output) {
    compilation self = {.job = job,
                        .source = ada_word_in(source, "-") ? keep_input(job) : source,
                        .is_musa = job->all_musa || ada_suffix_in(source, "mu muh")};
    if (!self.source) {
        return ada_mcc_refuse(strerror(errno), source);
    }
    if (!self.is_musa && ada_suffix_in(source, "cu")) {
        return ada_mcc_refuse("this is CUDA, unless -x musa is given", source);
    }
    /* An object that another may call into has to have both forms. */
    self.how = (ada_lowering){.image = name_image(job, self.source),
                              .arch = job->arch,
                              .relocatable = job->relocatable,
                              .has_checks = !job->unchecked || job->relocatable,
                              .debugs = job->debugs};
    const bool for_device = self.is_musa && job->sides != ADA_MCC_HOST_SIDE;
    const bool for_host = !self.is_musa || job->sides != ADA_MCC_DEVICE_SIDE;
    if (for_device && ada_word_in(stop, "-c")) {
        return for_host ? compile_both_sides(&self, output) : compile_module(&self, output);
    }
    if (for_device && ada_word_in(stop, "-S")) {
        return ada_mcc_refuse("the simulator makes no assembly for a card", stop);
    }
    const int status = for_device ? run_one_pass(&self, true, stop, output) : 0;
    return status || !for_host ? status : run_one_pass(&self, false, stop, output);
}

int ada_mcc_link(ada_mcc_job *job, const ada_words *inputs, const char *output) {
    ada_words command = {0};
    ada_words_extend(&command, &job->clang);
    ada_words_extend(&command, &job->common);
    ada_words_extend(&command, inputs);
    ada_words_extend(&command, &job->linker);
    const char *libraries = ada_words_format(&job->pool, "%s/lib", job->sdk);
    add_all(&command, (const char *[]){"-Wno-unused-command-line-argument", "-L", libraries,
                                       "-Xlinker", "-rpath", "-Xlinker", libraries, NULL});
    add_output(&command, output);
    return run(&command, (ada_process_options){0});
}
