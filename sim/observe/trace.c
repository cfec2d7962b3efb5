/* Times each command for a profiler. */
#include "observe/observers.h"

#include <time.h>

static void (*_Atomic the_sink)(const ada_sim_trace_entry *entry);
static _Thread_local int64_t started;

void ada_sim_trace(void (*sink)(const ada_sim_trace_entry *entry)) {
    the_sink = sink;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void begin(const ada_sim_turn *turn) {
    (void)turn;
    started = the_sink ? now() : 0;
}

static void end(const ada_sim_turn *turn) {
    void (*sink)(const ada_sim_trace_entry *) = the_sink;
    if (sink && started) {
        const ada_sim_command *command = turn->command;
        sink(&(ada_sim_trace_entry){command->kind, command->name, turn->device, turn->stream,
                                    started, now()});
    }
}

const ada_sim_observer ada_sim_tracer = {.begin = begin, .end = end};
