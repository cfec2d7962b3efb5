#include "driver/driver.h"

#include "base/file.h"
#include "driver/environment.h"
#include "driver/steps.h"
#include "driver/toolchain.h"
#include "identity/identity.h"
#include "names/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Example:\n"
    "  torchada nvcc -O3 -arch=sm_80 -c kernel.cu -o kernel.o\n"
    "\n"
    "Usage: torchada nvcc [OPTIONS] FILE...\n"
    "\n"
    "Takes nvcc's command line and builds for MUSA. Each source, and the project's headers that "
    "it\n"
    "includes, is ported into torchada's cache and compiled there. No source is changed. Under\n"
    "'torchada run' this is the nvcc on PATH. The exit status is the compiler's.\n"
    "\n"
    "Options, besides nvcc's and mcc's:\n"
    "  --torchada-rules=FILE   add a rule file, as TORCHADA_RULES does\n"
    "  --torchada-incremental  skip the work if the output is up to date\n"
    "  --torchada-host=CXX     as the first option: stand in for this host compiler, not for nvcc\n"
    "  --torchada-target       print the targets\n"
    "  --torchada-names        print the names and headers that are renamed\n"
    "  --torchada-verbose      as --verbose, which means something else to a host compiler\n"
    "\n"
    "Of nvcc's, --dryrun and --verbose show the commands, and --keep leaves the ported copies.\n"
    "The target comes from MTGPU_TARGET, TORCH_MUSA_ARCH_LIST or the card; the SDK from "
    "MUSA_HOME.\n";

static int version_number(const char *macro) {
    return (int)strtol(ada_name_musa(ada_names_find(macro, strlen(macro))), NULL, 10);
}

/* Build scripts parse the last line, and compare it with torch.version.cuda. Outside `torchada run`
 * it gives the release that ported code sees in its macros. */
static int print_version(void) {
    ada_identity identity = {
        .cuda = {version_number("__CUDACC_VER_MAJOR__"), version_number("__CUDACC_VER_MINOR__")}};
    bool poses = ada_switch_is_on(getenv("TORCHADA_RUN"));
    const char *fault = poses ? ada_identity_of((ada_number){0}, &identity) : NULL;
    if (fault) {
        return ada_error(ADA_EXIT_USAGE, "usage", "%s", fault);
    }
    printf("nvcc: torchada " ADA_VERSION ", which builds CUDA sources for MUSA\n"
           "Cuda compilation tools, release %d.%d, V%d.%d.%d\n",
           identity.cuda.major, identity.cuda.minor, identity.cuda.major, identity.cuda.minor,
           version_number("__CUDACC_VER_BUILD__"));
    return 0;
}

static int print_targets(void) {
    ada_words targets = {0};
    int status = ada_toolchain_targets(&targets);
    ADA_EACH_WORD(target, &targets) {
        puts(*target);
    }
    ada_words_free(&targets);
    return status;
}

static int print_names(void) {
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        const char *musa = ada_map_name(ada_name_cuda(name));
        if (musa) {
            printf("%s\t%s\n", ada_name_cuda(name), musa);
        }
    }
    return fflush(stdout) != 0;
}

int ada_driver_add_rules(ada_porter *porter, const char *name) {
    ada_buffer file = {0};
    const char *text = ada_bundled_rules(name);
    ada_rule_error error = {0, ""};
    ada_status status = text ? ADA_OK : ada_read_file(name, &file, NULL);
    if (status == ADA_OK) {
        status = ada_porter_add_rules(porter, text ? text : file.data,
                                      text ? strlen(text) : file.length, &error);
    }
    if (status == ADA_BAD_RULE) {
        fprintf(stderr, "%s:%zu:1: error: %s [bad-rule]\n", name, error.line, error.reason);
    } else if (status != ADA_OK) {
        ada_error(0, "cannot-read", "cannot read the rules in '%s': %s", name,
                  ada_status_text(status));
    }
    ada_buffer_free(&file);
    return status == ADA_OK ? 0 : ADA_EXIT_USAGE;
}

static int set_up_porter(ada_build *self) {
    self->porter = ada_porter_new();
    ada_excludes_add_list(&self->excludes, getenv("TORCHADA_EXCLUDE_DIRS"));
    int status = ada_check_memory(!self->porter || self->excludes.patterns.failed);
    ADA_EACH_WORD(name, &self->request.rules) {
        status = status ? status : ada_driver_add_rules(self->porter, *name);
    }
    return status;
}

static int compile_each(ada_build *self) {
    ada_request *request = &self->request;
    int status = 0;
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        if (status || flag->kind != ADA_FLAG_INPUT) {
            continue;
        }
        const char *name = basename(flag->text);
        const char *output = request->output;
        if (!output && ada_word_in(request->stop, "-c -S")) {
            output = ada_words_format(&request->pool, "%.*s.%c", ada_stem_length(name), name,
                                      request->stop[1] == 'c' ? 'o' : 's');
        }
        status =
            ada_is_source(self, flag->text)
                ? ada_step_compile(self, flag->text, request->stop, output)
                : ada_error(ADA_EXIT_USAGE, "usage", "'%s' is not a source, and %s links nothing",
                            flag->text, request->stop);
    }
    return status;
}

static bool is_same_file(const char *path, const char *other_path) {
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static int build(ada_build *self) {
    const ada_request *request = &self->request;
    const char *const outputs[] = {request->output, request->depfile};
    size_t inputs = 0;
    const ada_flag *flag;
    ADA_EACH_FLAG(flag, request) {
        inputs += flag->kind == ADA_FLAG_INPUT;
        for (size_t i = 0; flag->kind == ADA_FLAG_INPUT && i < ADA_COUNT(outputs); i++) {
            if (outputs[i] && is_same_file(flag->text, outputs[i])) {
                return ada_error(ADA_EXIT_USAGE, "usage", "the output '%s' is also an input",
                                 outputs[i]);
            }
        }
    }
    if (!inputs) {
        return ada_error(ADA_EXIT_USAGE, "usage", "no input files; see 'torchada nvcc --help'");
    }
    if (inputs > 1 && request->stop && request->output) {
        return ada_error(ADA_EXIT_USAGE, "usage", "%s with -o takes one source, not %zu",
                         request->stop, inputs);
    }
    int status = set_up_porter(self);
    return status ? status : request->stop ? compile_each(self) : ada_step_link(self);
}

static int answer(ada_build *self) {
    if (ada_request_has(&self->request, "--help")) {
        return fputs(help, stdout) < 0;
    }
    if (ada_request_has(&self->request, "--version")) {
        return print_version();
    }
    if (ada_request_has(&self->request, "--torchada-names")) {
        return print_names();
    }
    return ada_request_has(&self->request, "--torchada-target") ? print_targets() : build(self);
}

int ada_driver_main(char *const *arguments) {
    ada_build self = {0};
    ada_words_forget_failures();
    int status = ada_request_read(&self.request, arguments);
    status = status ? status : answer(&self);
    status = status ? status : ada_check_memory(false);
    ada_buffer_free(&self.excludes.patterns);
    ada_porter_free(self.porter);
    ada_request_free(&self.request);
    return status;
}
