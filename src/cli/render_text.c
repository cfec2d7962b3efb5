#include "cli/render.h"

#include <string.h>

ada_tally ada_render_tally(const ada_report *report) {
    ada_tally tally = {0};
    const ada_outcome *outcome;
    for (size_t i = 0; (outcome = ada_report_at(report, i)); i++) {
        tally.failures += outcome->failed != NULL;
        bool seen[ADA_FINDING_KIND_COUNT] = {0};
        const ada_finding *finding;
        for (size_t j = 0; (finding = ada_findings_at(&outcome->findings, j)); j++) {
            ada_level level = finding->diagnostic.level;
            ada_finding_kind kind = finding->kind;
            tally.levels[level]++;
            if (level != ADA_NOTE) {
                tally.kinds[kind].places++;
                tally.kinds[kind].files += !seen[kind];
                seen[kind] = true;
            }
            if (level > tally.kinds[kind].level) {
                tally.kinds[kind].level = level;
            }
        }
    }
    tally.incomplete = tally.failures || (!report->sources && !report->scripts);
    return tally;
}

const char *ada_render_verdict(const ada_tally *tally) {
    return tally->levels[ADA_ERROR]     ? "blocked"
           : tally->incomplete          ? "incomplete"
           : tally->levels[ADA_WARNING] ? "review"
                                        : "ready";
}

/* A file's name must not be able to steer the terminal, or to fake a line. */
static void print_path(FILE *out, const char *path) {
    for (const char *c = path; *c; c++) {
        putc_unlocked((unsigned char)*c < ' ' || *c == '\x7f' ? '?' : *c, out);
    }
}

static void print_level(FILE *out, ada_level level, bool colour) {
    static const char *const colours[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
    fprintf(out, "%s%s:%s", colour ? colours[level] : "", ada_level_name(level),
            colour ? "\033[0m" : "");
}

static void print_place(FILE *out, const ada_finding *finding) {
    ada_buffer lines = {0};
    ada_finding_show_place(finding, &lines);
    fputs(lines.length ? lines.data : "", out);
    ada_buffer_free(&lines);
}

void ada_render_findings(FILE *out, const ada_report *report, ada_text_style style) {
    const ada_outcome *outcome;
    for (size_t i = 0; (outcome = ada_report_at(report, i)); i++) {
        const ada_finding *finding;
        for (size_t j = 0; (finding = ada_findings_at(&outcome->findings, j)); j++) {
            const ada_diagnostic *found = &finding->diagnostic;
            if (found->level >= style.lowest) {
                print_path(out, outcome->path);
                fprintf(out, ":%zu:%zu: ", found->line, found->column);
                print_level(out, found->level < style.highest ? found->level : style.highest,
                            style.colour);
                fprintf(out, " %s [%s]\n", found->message, found->id);
                if (style.places) {
                    print_place(out, finding);
                }
            }
        }
    }
}

void ada_render_failures(FILE *out, const ada_report *report, bool colour) {
    const ada_outcome *outcome;
    for (size_t i = 0; (outcome = ada_report_at(report, i)); i++) {
        if (outcome->failed) {
            print_path(out, outcome->path);
            fputs(": ", out);
            print_level(out, ADA_ERROR, colour);
            bool output = strcmp(outcome->failed, "write") == 0;
            fprintf(out, " cannot %s %s: %s [cannot-%s]\n", outcome->failed,
                    output ? "its port" : "it", ada_outcome_cause(outcome), outcome->failed);
        }
    }
}

static void print_kinds(FILE *out, const ada_tally *tally, ada_level level, const char *title) {
    for (size_t kind = 0; kind < ADA_FINDING_KIND_COUNT; kind++) {
        size_t files = tally->kinds[kind].files;
        if (tally->kinds[kind].level == level) {
            fprintf(out, "%s  %-17s %5zu in %3zu file%-1s  %s\n", title, ada_finding_infos[kind].id,
                    tally->kinds[kind].places, files, ada_plural(files),
                    ada_finding_infos[kind].fix);
            title = "";
        }
    }
}

void ada_render_summary(FILE *out, const ada_report *report, const ada_tally *tally) {
    size_t errors = tally->levels[ADA_ERROR];
    size_t warnings = tally->levels[ADA_WARNING];
    size_t questions =
        tally->kinds[ADA_FIND_CUDA_AVAILABLE].places + tally->kinds[ADA_FIND_DEVICE_TYPE].places;
    fprintf(out, "Read %zu C, C++ or CUDA file%s (porting changes %zu) and %zu Python file%s.\n",
            report->sources, ada_plural(report->sources), report->changed, report->scripts,
            ada_plural(report->scripts));
    print_kinds(out, tally, ADA_ERROR, "Must be touched:\n");
    print_kinds(out, tally, ADA_WARNING, "Worth a look:\n");
    fputs("Will it run on MUSA? ", out);
    if (errors) {
        fprintf(out, "Not all of it: %zu place%s will fail if compiled or reached.\n", errors,
                ada_plural(errors));
    } else if (tally->failures) {
        fprintf(out, "Unknown: %zu file%s could not be read.\n", tally->failures,
                ada_plural(tally->failures));
    } else if (tally->incomplete) {
        fputs("Unknown: there is no source file here.\n", out);
    } else if (warnings > questions) {
        fprintf(out, "Probably%s; look at %zu place%s first.\n",
                questions ? ", under `torchada run`" : "", warnings - questions,
                ada_plural(warnings - questions));
    } else {
        fprintf(out, "Nothing was found against it%s.\n",
                questions ? ", if `torchada run` starts it" : "");
    }
}
