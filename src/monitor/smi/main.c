/* The nvidia-smi that programs find under `torchada run`. Its exit statuses are NVIDIA's. */
#include "monitor/smi/fields.h"
#include "monitor/smi/views.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { INVALID = 2, NOT_AVAILABLE = 3, NOT_FOUND = 6, NO_DRIVER = 9, OTHER = 255 };

static const char help[] =
    "Example:\n"
    "  nvidia-smi --query-gpu=name,memory.used --format=csv,noheader\n"
    "\n"
    "Usage: nvidia-smi [OPTIONS]\n"
    "\n"
    "torchada's stand-in, which shows Moore Threads' cards. What MUSA does not tell is N/A.\n"
    "\n"
    "Options:\n"
    "  -L, --list-gpus     one line for each card\n"
    "  -i, --id=LIST       only these cards, by index, UUID or bus address\n"
    "  --query-gpu=LIST    these fields; --help-query-gpu lists them\n"
    "  --format=csv[,noheader][,nounits]\n"
    "  -l, --loop[=S]      repeat every S seconds, or 5\n"
    "  -lms, --loop-ms=MS  repeat every MS milliseconds\n";

typedef struct {
    const char *ids, *query, *format;
    bool list;
    long pause_ms; /* 0 for one round */
} request;

static int fail(int status, const char *text, const char *subject) {
    fprintf(stderr, "nvidia-smi (torchada): %s%s\n", text, subject);
    return status;
}

static int read_pause(request *self, const char *text, long unit_ms) {
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count <= 0 || count > INT32_MAX) {
        return fail(INVALID, "not a time to wait: ", text);
    }
    self->pause_ms = count * unit_ms;
    return 0;
}

/* The value of -l may be missing, or the next word. */
static const char *loop_value(char **argv) {
    if (optarg) {
        return optarg + (*optarg == '=');
    }
    return argv[optind] && argv[optind][0] != '-' ? argv[optind++] : "5";
}

/* Returns -1 to go on, or the exit status. */
static int read_options(request *self, int argc, char **argv) {
    static const struct option options[] = {
        {"list-gpus", no_argument, NULL, 'L'},       {"id", required_argument, NULL, 'i'},
        {"query-gpu", required_argument, NULL, 'Q'}, {"format", required_argument, NULL, 'F'},
        {"loop", optional_argument, NULL, 'l'},      {"loop-ms", required_argument, NULL, 'M'},
        {"lms", required_argument, NULL, 'M'},       {"help", no_argument, NULL, 'h'},
        {"help-query-gpu", no_argument, NULL, 'H'},  {0},
    };
    int status = 0;
    opterr = 0;
    /* -q would pass for a short form of --query-gpu, so it is named, to be refused. */
    for (int option;
         !status && (option = getopt_long_only(argc, argv, "+:Li:l::hq", options, NULL)) >= 0;) {
        switch (option) {
        case 'L':
            self->list = true;
            break;
        case 'i':
            self->ids = optarg + (*optarg == '=');
            break;
        case 'Q':
            self->query = optarg;
            break;
        case 'F':
            self->format = optarg;
            break;
        case 'l':
            status = read_pause(self, loop_value(argv), 1000);
            break;
        case 'M':
            status = read_pause(self, optarg, 1);
            break;
        case 'h':
            fputs(help, stdout);
            return 0;
        case 'H':
            ada_smi_fields_print(stdout);
            return 0;
        case ':':
            return fail(INVALID, "a value is missing after ", argv[optind - 1]);
        default:
            return fail(NOT_AVAILABLE,
                        "not available for Moore Threads' cards: ", argv[optind - 1]);
        }
    }
    if (!status && optind < argc) {
        return fail(NOT_AVAILABLE, "not available for Moore Threads' cards: ", argv[optind]);
    }
    return status ? status : -1;
}

static int read_query(const request *self, ada_smi_view *view, bool *heading) {
    ada_words format = {0};
    ada_words_split(&format, self->format ? self->format : "", ", ");
    ada_words_split(&view->fields, self->query, ", ");
    int status = 0;
    ADA_EACH_WORD(word, &format) {
        status = ada_word_in(*word, "csv noheader nounits") ? status : INVALID;
    }
    if (status || !ada_words_have(&format, "csv") || !ada_words_count(&view->fields)) {
        status =
            fail(INVALID, "--query-gpu needs fields, and --format=csv[,noheader][,nounits]", "");
    }
    *heading = !ada_words_have(&format, "noheader");
    view->units = !ada_words_have(&format, "nounits");
    ada_words_free(&format);
    ADA_EACH_WORD(name, &view->fields) {
        if (!status && !ada_smi_field_find(*name)) {
            status = fail(INVALID, "not a valid field to query: ", *name);
        }
    }
    return status;
}

static int choose_cards(const request *self, ada_smi_view *view) {
    ada_words ids = {0};
    int status = 0;
    unsigned card = 0;
    ada_words_split(&ids, self->ids ? self->ids : "", ", ");
    ADA_EACH_WORD(id, &ids) {
        if (ada_monitor_find(view->monitor, *id, &card)) {
            ada_buffer_add(&view->cards, &card, sizeof card);
        } else {
            status = fail(NOT_FOUND, "there is no card ", *id);
        }
    }
    ada_words_free(&ids);
    for (card = 0; !self->ids && card < ada_monitor_count(view->monitor); card++) {
        ada_buffer_add(&view->cards, &card, sizeof card);
    }
    return status || view->cards.length ? status : fail(NOT_FOUND, "No devices were found", "");
}

static int show(const request *self, const ada_smi_view *view, bool heading) {
    struct timespec pause = {self->pause_ms / 1000, self->pause_ms % 1000 * 1000000};
    if (heading) {
        ada_smi_print_heading(view);
    }
    do {
        if (self->query) {
            ada_smi_print_rows(view);
        } else if (self->list) {
            ada_smi_print_list(view);
        } else {
            ada_smi_print_table(view);
        }
        if (fflush(stdout) != 0) {
            return fail(OTHER, "cannot write the output", "");
        }
    } while (self->pause_ms && nanosleep(&pause, NULL) == 0);
    return 0;
}

int main(int argc, char **argv) {
    request wanted = {0};
    ada_smi_view view = {0};
    ada_identity identity;
    bool heading = false;
    int status = read_options(&wanted, argc, argv);
    if (status >= 0) {
        return status;
    }
    const char *why = ada_identity_of((ada_number){0}, &identity);
    status = why ? fail(INVALID, why, "") : 0;
    if (!status && wanted.query) {
        status = read_query(&wanted, &view, &heading);
    }
    if (!status) {
        view.monitor = ada_monitor_open(&why);
        status = view.monitor ? choose_cards(&wanted, &view) : fail(NO_DRIVER, why, "");
    }
    status = status ? status : show(&wanted, &view, heading);
    if (view.monitor) {
        ada_monitor_close(view.monitor);
    }
    ada_buffer_free(&view.cards);
    ada_words_free(&view.fields);
    return status;
}
