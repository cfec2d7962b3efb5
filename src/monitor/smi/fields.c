#include "monitor/smi/fields.h"

#include "base/buffer.h"
#include "base/text.h"

#include <inttypes.h>
#include <time.h>

typedef enum { UNKNOWN, INDEX, COUNT, TIME, CAPABILITY, TEXT, NUMBER, MEBIBYTES, WATTS } source;

struct ada_smi_field {
    const char *name;
    const char *aliases;
    const char *unit;
    source source;
    int what; /* an ada_reading, or for TEXT an ada_monitor_label */
};

static const ada_smi_field fields[] = {
    {"timestamp", "", "", TIME, 0},
    {"driver_version", "", "", TEXT, ADA_TEXT_DRIVER},
    {"count", "", "", COUNT, 0},
    {"index", "", "", INDEX, 0},
    {"name", "gpu_name", "", TEXT, ADA_TEXT_NAME},
    {"serial", "gpu_serial", "", TEXT, ADA_TEXT_SERIAL},
    {"uuid", "gpu_uuid", "", TEXT, ADA_TEXT_UUID},
    {"pci.bus_id", "gpu_bus_id", "", TEXT, ADA_TEXT_BUS_ID},
    {"compute_cap", "", "", CAPABILITY, 0},
    {"memory.total", "", "MiB", MEBIBYTES, ADA_READ_MEMORY_TOTAL},
    {"memory.used", "", "MiB", MEBIBYTES, ADA_READ_MEMORY_USED},
    {"memory.free", "", "MiB", MEBIBYTES, ADA_READ_MEMORY_FREE},
    {"utilization.gpu", "", "%", NUMBER, ADA_READ_GPU_PERCENT},
    {"utilization.memory", "", "%", NUMBER, ADA_READ_MEMORY_PERCENT},
    {"fan.speed", "", "%", NUMBER, ADA_READ_FAN_PERCENT},
    {"temperature.gpu", "", "", NUMBER, ADA_READ_CELSIUS},
    {"power.draw", "", "W", WATTS, ADA_READ_MILLIWATTS},
    {"clocks.current.graphics", "clocks.gr", "MHz", NUMBER, ADA_READ_GPU_CLOCK},
    {"clocks.current.sm", "clocks.sm", "MHz", NUMBER, ADA_READ_GPU_CLOCK},
    {"clocks.current.memory", "clocks.mem", "MHz", NUMBER, ADA_READ_MEMORY_CLOCK},
    {"clocks.max.graphics", "clocks.max.gr", "MHz", NUMBER, ADA_READ_GPU_MAX_CLOCK},
    {"clocks.max.sm", "", "MHz", NUMBER, ADA_READ_GPU_MAX_CLOCK},
    {"clocks.max.memory", "clocks.max.mem", "MHz", NUMBER, ADA_READ_MEMORY_MAX_CLOCK},
    /* The rest have no counterpart in MTML. An alias that ends in a dot covers a family. */
    {NULL, "memory.reserved", "MiB", UNKNOWN, 0},
    {NULL, "utilization.encoder utilization.decoder utilization.jpeg utilization.ofa", "%", UNKNOWN,
     0},
    {NULL,
     "power.limit power.default_limit power.min_limit power.max_limit enforced.power.limit "
     "power.draw.",
     "W", UNKNOWN, 0},
    {NULL, "clocks.", "MHz", UNKNOWN, 0},
    {NULL,
     "pstate display_mode display_active persistence_mode compute_mode vbios_version "
     "power.management temperature.memory temperature.gpu. accounting. clocks_event_reasons. "
     "clocks_throttle_reasons. driver_model. ecc. encoder. gom. inforom. mig. pci. pcie. "
     "retired_pages.",
     "", UNKNOWN, 0},
};

static bool answers_to(const ada_smi_field *field, const char *name) {
    if ((field->name && strcmp(field->name, name) == 0) ||
        ada_text_in(name, strlen(name), field->aliases)) {
        return true;
    }
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        if (ada_text_in(name, (size_t)(dot + 1 - name), field->aliases)) {
            return true;
        }
    }
    return false;
}

const ada_smi_field *ada_smi_field_find(const char *name) {
    for (size_t i = 0; i < ADA_COUNT(fields); i++) {
        if (answers_to(&fields[i], name)) {
            return &fields[i];
        }
    }
    return NULL;
}

const char *ada_smi_field_heading(const ada_smi_field *self, const char *name) {
    return self->name ? self->name : name;
}

const char *ada_smi_field_unit(const ada_smi_field *self) {
    return self->unit;
}

static void write_time(char text[ADA_MONITOR_TEXT_SIZE]) {
    struct timespec now;
    struct tm local;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, ADA_MONITOR_TEXT_SIZE, "%Y/%m/%d %H:%M:%S",
                             localtime_r(&now.tv_sec, &local));
    snprintf(text + length, ADA_MONITOR_TEXT_SIZE - length, ".%03ld", now.tv_nsec / 1000000);
}

bool ada_smi_field_read(const ada_smi_field *self, ada_monitor *monitor, unsigned card,
                        char text[ADA_MONITOR_TEXT_SIZE]) {
    uint64_t value = self->source == COUNT ? ada_monitor_count(monitor) : card;
    ada_number capability = {0};
    bool known = true;
    switch (self->source) {
    case UNKNOWN:
        return false;
    case TEXT:
        return ada_monitor_text(monitor, card, (ada_monitor_label)self->what, text);
    case TIME:
        write_time(text);
        return true;
    case CAPABILITY:
        known = ada_monitor_capability(monitor, &capability);
        snprintf(text, ADA_MONITOR_TEXT_SIZE, "%d.%d", capability.major, capability.minor);
        return known;
    case WATTS:
        known = ada_monitor_read(monitor, card, (ada_reading)self->what, &value);
        snprintf(text, ADA_MONITOR_TEXT_SIZE, "%.2f", (double)value / 1000);
        return known;
    case NUMBER:
    case MEBIBYTES:
        known = ada_monitor_read(monitor, card, (ada_reading)self->what, &value);
        break;
    case INDEX:
    case COUNT:
        break;
    }
    snprintf(text, ADA_MONITOR_TEXT_SIZE, "%" PRIu64,
             self->source == MEBIBYTES ? value >> 20U : value);
    return known;
}

void ada_smi_fields_print(FILE *out) {
    for (size_t i = 0; i < ADA_COUNT(fields) && fields[i].name; i++) {
        fprintf(out, "\"%s\"\n", fields[i].name);
    }
}
