/* How many cards there are, and how large. */
#include "runtime.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_DEVICES = 2, DEFAULT_GIBIBYTES = 8 };

static const char *after_spaces(const char *text) {
    while (*text == ' ') {
        text++;
    }
    return text;
}

static bool read_number(const char **text, unsigned long long *number) {
    *text = after_spaces(*text);
    if (**text < '0' || **text > '9') {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = after_spaces(end);
    return errno == 0;
}

/* Reads a size such as 512M, 8G or 8GiB. The unit is required, since none is obvious. */
static bool read_size(const char *text, size_t *size) {
    static const char units[] = "KMGT";
    unsigned long long number = 0;
    const char *unit = read_number(&text, &number) && *text ? strchr(units, toupper(*text)) : NULL;
    if (!unit || (text[1] && strcasecmp(text + 1, "B") != 0 && strcasecmp(text + 1, "iB") != 0)) {
        return false;
    }
    unsigned shift = 10 * (unsigned)(unit - units + 1);
    *size = (size_t)number << shift;
    return number > 0 && number <= (SIZE_MAX / 2) >> shift;
}

/* As with CUDA, the list ends before its first bad entry, and a repeated entry hides all. */
static int count_visible(const char *list, int present) {
    unsigned seen = 0;
    int count = 0;
    unsigned long long index = 0;
    while (read_number(&list, &index) && index < (unsigned)present) {
        if (seen & (1U << index)) {
            return 0;
        }
        seen |= 1U << index;
        count++;
        if (*list++ != ',') {
            break;
        }
    }
    return count;
}

ada_sim_machine ada_sim_machine_parse(const char *devices, const char *memory,
                                      const char *visible) {
    ada_sim_machine result = {.capacity = (size_t)DEFAULT_GIBIBYTES << 30U};
    unsigned long long present = DEFAULT_DEVICES;
    const char *rest = devices;
    if (devices && *devices &&
        (!read_number(&rest, &present) || *rest || present > ADA_SIM_MAX_DEVICES)) {
        snprintf(result.fault, sizeof result.fault,
                 "TORCHADA_SIM_DEVICES must be a number from 0 to %d, not '%.64s'",
                 ADA_SIM_MAX_DEVICES, devices);
    } else if (memory && *memory && !read_size(memory, &result.capacity)) {
        snprintf(result.fault, sizeof result.fault,
                 "TORCHADA_SIM_MEMORY must be a size such as 512M or 8G, not '%.64s'", memory);
    } else {
        result.device_count = visible ? count_visible(visible, (int)present) : (int)present;
    }
    return result;
}

static ada_sim_machine machine;

static void disable_in_child(void) {
    snprintf(machine.fault, sizeof machine.fault,
             "initialization error: the runtime was started before this process was forked");
}

static void start(void) {
    machine = ada_sim_machine_parse(getenv("TORCHADA_SIM_DEVICES"), getenv("TORCHADA_SIM_MEMORY"),
                                    getenv("MUSA_VISIBLE_DEVICES"));
    pthread_atfork(NULL, NULL, disable_in_child);
}

const ada_sim_machine *ada_sim_machine_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return &machine;
}

musaError_t ada_sim_ready(void) {
    if (ada_sim_machine_get()->fault[0]) {
        return musaErrorInitializationError;
    }
    return machine.device_count ? ada_sim_kernel_fault() : musaErrorNoDevice;
}
