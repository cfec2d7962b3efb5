/* torchada check: lists what will not work on MUSA, and writes nothing. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/sources.h"

static const char help[] =
    "Example:\n"
    "  torchada check .\n"
    "  torchada check --format sarif csrc python > torchada.sarif\n"
    "\n"
    "Usage: torchada check [OPTIONS] PATH...\n"
    "\n"
    "Reads C, C++, CUDA and Python files, and says whether the project will run on MUSA and what\n"
    "must be touched. The exit status is 1 if something will not work.\n"
    "\n"
    "Options:\n"
    "  --format FORMAT    text (the default), json or sarif\n"
    "  -q, --quiet        in text, print only the summary\n" ADA_SOURCES_HELP;

static const struct option names[] = {
    ADA_SOURCES_NAMES,
    {"format", required_argument, NULL, ADA_OPTION_FIRST_OWN},
    {0},
};

static void take_format(int code, void *format) {
    (void)code;
    *(const char **)format = optarg;
}

static int check(ada_sources *sources, const char *format) {
    if (!ada_text_in(format, strlen(format), "text json sarif")) {
        return ada_error(ADA_EXIT_USAGE, "usage", "--format is text, json or sarif; got '%s'",
                         format);
    }
    int status = ada_sources_run(sources, ADA_JOB_CHECK, NULL);
    if (status != ADA_EXIT_OK) {
        return status;
    }
    ada_tally tally = ada_render_tally(&sources->report);
    if (strcmp(format, "json") == 0) {
        ada_render_json(stdout, &sources->report, &tally);
    } else if (strcmp(format, "sarif") == 0) {
        ada_render_sarif(stdout, &sources->report, &tally);
    } else {
        if (!sources->quiet && (tally.levels[ADA_ERROR] || tally.levels[ADA_WARNING] ||
                                (sources->verbose && tally.levels[ADA_NOTE]))) {
            ada_sources_print(sources, stdout, ADA_ERROR);
            putchar('\n');
        }
        ada_render_summary(stdout, &sources->report, &tally);
    }
    bool failed =
        tally.failures || tally.levels[ADA_ERROR] || (sources->strict && tally.levels[ADA_WARNING]);
    return failed ? ADA_EXIT_FAILED : ADA_EXIT_OK;
}

int ada_cli_check(int argc, char **argv) {
    const char *format = "text";
    ada_sources sources = {0};
    int status = ada_sources_parse(
        &sources, argc, argv,
        (ada_own_options){ADA_SOURCES_LETTERS, names, take_format, (void *)&format});
    if (sources.help) {
        fputs(help, stdout);
    } else if (status == ADA_EXIT_OK) {
        status = check(&sources, format);
    }
    ada_sources_free(&sources);
    return status;
}
