#include "monitor/smi/views.h"

#include "monitor/smi/fields.h"

#include <string.h>
#include <time.h>

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `card`
#define EACH_CARD(card, view)                                                                 \
    for (const unsigned *card = ADA_ITEMS((view)->cards, unsigned);                           \
         (view)->cards.length &&                                                              \
         card < ADA_ITEMS((view)->cards, unsigned) + ADA_ITEM_COUNT((view)->cards, unsigned); \
         card++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    char text[ADA_MONITOR_TEXT_SIZE + 8];
} cell;

static cell read_cell(const ada_smi_view *view, unsigned card, const char *field,
                      const char *unit) {
    cell result = {"N/A"};
    char value[ADA_MONITOR_TEXT_SIZE];
    if (ada_smi_field_read(ada_smi_field_find(field), view->monitor, card, value)) {
        /* The table has whole watts. */
        int length = (int)(strcmp(unit, "W") == 0 ? strcspn(value, ".") : strlen(value));
        snprintf(result.text, sizeof result.text, "%.*s%s", length, value, unit);
    }
    return result;
}

static const char edge[] =
    "+-----------------------------------------------------------------------------------------+\n";
static const char divider[] =
    "+-----------------------------------------+------------------------+----------------------+\n";
static const char headings[] =
    "|-----------------------------------------+------------------------+----------------------+\n"
    "| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |\n"
    "| Fan  Temp   Perf          Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute M. |\n"
    "|                                         |                        |               MIG M. |\n"
    "|=========================================+========================+======================|\n";

static void print_card(const ada_smi_view *view, unsigned card) {
    printf("| %3u  %-30.30s %3s | %18.18s %3s | %20s |\n", card,
           read_cell(view, card, "name", "").text, "N/A",
           read_cell(view, card, "pci.bus_id", "").text, "N/A", "N/A");
    printf("| %-4s %4s   %4s %14s / %5s | %10s / %9s | %7s %12s |\n",
           read_cell(view, card, "fan.speed", "%").text,
           read_cell(view, card, "temperature.gpu", "C").text, "N/A",
           read_cell(view, card, "power.draw", "W").text, "N/A",
           read_cell(view, card, "memory.used", "MiB").text,
           read_cell(view, card, "memory.total", "MiB").text,
           read_cell(view, card, "utilization.gpu", "%").text, "N/A");
    printf("| %39s | %22s | %20s |\n%s", "", "", "N/A", divider);
}

void ada_smi_print_table(const ada_smi_view *view) {
    char date[64];
    char cuda[32];
    struct tm local;
    ada_identity identity;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", localtime_r(&now, &local));
    (void)ada_identity_of((ada_number){0}, &identity);
    snprintf(cuda, sizeof cuda, "%d.%d", identity.cuda.major, identity.cuda.minor);
    printf("%s\n%s| NVIDIA-SMI %-22s Driver Version: %-14.14s CUDA Version: %-8s |\n%s", date, edge,
           "(torchada " ADA_VERSION ")", read_cell(view, 0, "driver_version", "").text, cuda,
           headings);
    EACH_CARD(card, view) {
        print_card(view, *card);
    }
    printf("\n%s| %-87s |\n| %-87s |\n%s", edge,
           "These cards are Moore Threads' (MUSA). torchada presents them to CUDA programs.",
           "Processes: N/A", edge);
}

void ada_smi_print_list(const ada_smi_view *view) {
    EACH_CARD(card, view) {
        printf("GPU %u: %s (UUID: %s)\n", *card, read_cell(view, *card, "name", "").text,
               read_cell(view, *card, "uuid", "").text);
    }
}

void ada_smi_print_heading(const ada_smi_view *view) {
    ADA_EACH_WORD(name, &view->fields) {
        const ada_smi_field *field = ada_smi_field_find(*name);
        fputs(ada_smi_field_heading(field, *name), stdout);
        if (*ada_smi_field_unit(field)) {
            printf(" [%s]", ada_smi_field_unit(field));
        }
        fputs(name[1] ? ", " : "\n", stdout);
    }
}

static void print_value(const ada_smi_view *view, unsigned card, const ada_smi_field *field) {
    char value[ADA_MONITOR_TEXT_SIZE];
    if (!ada_smi_field_read(field, view->monitor, card, value)) {
        fputs("[N/A]", stdout);
    } else if (view->units && *ada_smi_field_unit(field)) {
        printf("%s %s", value, ada_smi_field_unit(field));
    } else {
        fputs(value, stdout);
    }
}

void ada_smi_print_rows(const ada_smi_view *view) {
    EACH_CARD(card, view) {
        ADA_EACH_WORD(name, &view->fields) {
            print_value(view, *card, ada_smi_field_find(*name));
            fputs(name[1] ? ", " : "\n", stdout);
        }
    }
}
