#include "cli/sources.h"

#include "base/file.h"
#include "cli/cli.h"
#include "driver/driver.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ada_arguments_flag(ada_arguments *self, const char *brief, const char *full) {
    bool found =
        (brief && strcmp(*self->next, brief) == 0) || (full && strcmp(*self->next, full) == 0);
    self->next += found;
    return found;
}

bool ada_arguments_value(ada_arguments *self, const char *brief, const char *full,
                         const char **value) {
    const char *option = *self->next;
    if (ada_arguments_flag(self, brief, full)) {
        *value = *self->next ? *self->next++ : "";
    } else if (brief && strncmp(option, brief, strlen(brief)) == 0) {
        *value = *self->next++ + strlen(brief);
    } else if (full && strncmp(option, full, strlen(full)) == 0 && option[strlen(full)] == '=') {
        *value = *self->next++ + strlen(full) + 1;
    } else {
        return false;
    }
    if (!**value) {
        self->status = ada_cli_error(ADA_EXIT_USAGE, "usage", "'%s' needs a value", option);
    }
    return true;
}

static int out_of_memory(void) {
    return ada_cli_error(ADA_EXIT_FAILED, "no-memory", "%s", ada_status_text(ADA_NO_MEMORY));
}

static int set_threads(ada_sources *self, const char *value) {
    self->threads = value[strspn(value, "0123456789")] ? 0 : strtoul(value, NULL, 10);
    return self->threads ? ADA_EXIT_OK
                         : ada_cli_error(ADA_EXIT_USAGE, "usage",
                                         "--jobs takes a whole number from 1 up; got '%s'", value);
}

static bool take_shared_option(ada_sources *self, ada_arguments *arguments) {
    const char *value;
    int *status = &arguments->status;
    if (ada_arguments_flag(arguments, "-h", "--help")) {
        self->help = true;
    } else if (ada_arguments_flag(arguments, NULL, "--strict")) {
        self->strict = true;
    } else if (ada_arguments_flag(arguments, "-v", "--verbose")) {
        self->verbose = true;
    } else if (ada_arguments_value(arguments, "-I", NULL, &value)) {
        ada_buffer_add(&self->include_folders, (const void *)&value, sizeof value);
    } else if (ada_arguments_value(arguments, NULL, "--exclude", &value)) {
        ada_excludes_add(&self->excludes, value);
    } else if (ada_arguments_value(arguments, NULL, "--rules", &value)) {
        *status = *status ? *status : ada_driver_add_rules(self->porter, value);
    } else if (ada_arguments_value(arguments, "-j", "--jobs", &value)) {
        *status = *status ? *status : set_threads(self, value);
    } else {
        return false;
    }
    return true;
}

int ada_sources_parse(ada_sources *self, char **argv, ada_own_option own, void *context) {
    self->porter = ada_porter_new();
    if (!self->porter) {
        return out_of_memory();
    }
    ada_excludes_add_list(&self->excludes, getenv("TORCHADA_EXCLUDE_DIRS"));
    ada_arguments arguments = {argv + 1, ADA_EXIT_OK};
    for (bool options = true; *arguments.next && !arguments.status && !self->help;) {
        const char *word = *arguments.next;
        if (!options || word[0] != '-' || !word[1]) {
            ada_buffer_add(&self->paths, (const void *)arguments.next++, sizeof word);
        } else if (ada_arguments_flag(&arguments, NULL, "--")) {
            options = false;
        } else if (!own(&arguments, context) && !take_shared_option(self, &arguments)) {
            return ada_cli_error(ADA_EXIT_USAGE, "usage",
                                 "unknown option '%s'; see 'torchada %s --help'", word, argv[0]);
        }
    }
    if (self->paths.failed || self->include_folders.failed || self->excludes.patterns.failed) {
        return out_of_memory();
    }
    if (!arguments.status && !self->help && !self->paths.length) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage",
                             "name a file or a folder; see 'torchada %s --help'", argv[0]);
    }
    return arguments.status;
}

/* A folder that holds no SDK is a leftover, and proves nothing. */
static int use_sdk(const ada_sources *self) {
    const char *home = getenv("MUSA_HOME");
    ada_status status = home && *home ? ada_porter_use_sdk(self->porter, home) : ADA_OK;
    if (status == ADA_NO_SDK && self->verbose) {
        fprintf(stderr, "torchada: note: MUSA_HOME is '%s', but %s [no-sdk]\n", home,
                ada_status_text(status));
    }
    return status == ADA_OK || status == ADA_NO_SDK
               ? ADA_EXIT_OK
               : ada_cli_error(ADA_EXIT_FAILED, "cannot-read",
                               "cannot read the headers in MUSA_HOME ('%s'): %s", home,
                               ada_status_text(status));
}

static bool wants_colour(FILE *out) {
    const char *plain = getenv("NO_COLOR");
    return isatty(fileno(out)) && !(plain && *plain);
}

int ada_sources_run(ada_sources *self, ada_job_mode mode, const char *output) {
    ada_job job = {
        .mode = mode,
        .porter = self->porter,
        .output = output,
        .excludes = &self->excludes,
        .include_folders = ADA_ITEMS(self->include_folders, const char *),
        .include_folder_count = ADA_ITEM_COUNT(self->include_folders, const char *),
        .threads = self->threads,
    };
    const char **paths = ADA_ITEMS(self->paths, const char *);
    size_t count = ADA_ITEM_COUNT(self->paths, const char *);
    for (size_t i = 0; i < count; i++) {
        job.source = paths[i];
        const char *fault = ada_job_fault(&job);
        if (fault) {
            return ada_cli_error(ADA_EXIT_USAGE, "usage", "'%s': %s", job.source, fault);
        }
    }
    /* A limit on file sizes is then an error that gets cleaned up after, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    int status = use_sdk(self);
    for (size_t i = 0; status == ADA_EXIT_OK && i < count; i++) {
        job.source = paths[i];
        status = ada_job_run(&job, &self->report) == ADA_OK ? ADA_EXIT_OK : out_of_memory();
    }
    ada_render_failures(stderr, &self->report, wants_colour(stderr));
    return status;
}

void ada_sources_print(const ada_sources *self, FILE *out, ada_level highest) {
    ada_text_style style = {self->verbose ? ADA_NOTE : ADA_WARNING, highest, wants_colour(out)};
    ada_render_findings(out, &self->report, style);
}

void ada_sources_free(ada_sources *self) {
    ada_porter_free(self->porter);
    ada_buffer_free(&self->paths);
    ada_buffer_free(&self->include_folders);
    ada_buffer_free(&self->excludes.patterns);
    ada_report_free(&self->report);
}
