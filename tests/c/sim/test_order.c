/* The strict check of order against a plain model of it, on random programs. */
#include "testing.h"

#include <sim/command.h>

#include <stdio.h>
#include <unistd.h>

#define OK(call) assert_int_equal(call, musaSuccess)

enum { STREAMS = 4, BYTES = 64, STEPS = 16, PROGRAMS = 1500 };

static uint32_t seed = 1;

static size_t below(size_t limit) {
    seed = seed * 1664525 + 1013904223;
    return (seed >> 12U) % limit;
}

/* Sets of steps, and of bytes, are masks. Stream 0 is the default one, and 1 is blocking. */
typedef struct {
    musaStream_t streams[STREAMS];
    musaEvent_t event;
    char *memory;
    uint32_t before[STREAMS], before_event, before_host;
    uint64_t read[STEPS], written[STEPS];
} model;

static uint32_t *caught_up(model *self, size_t stream) {
    self->before[stream] |= self->before_host | (stream < 2 ? self->before[1 - stream] : 0);
    return &self->before[stream];
}

static musaError_t state_access(void *access) {
    return ada_sim_command_access(access);
}

/* Returns whether there was a race. */
static bool access_at_random(model *self, size_t stream, size_t step) {
    const size_t first = below(32);
    ada_sim_access access = {.start = self->memory + first, .run = 1 + below(4), .dimensions = 1};
    access.counts[0] = 1 + below(4);
    access.strides[0] = 4 + below(5);
    access.writes = below(3) == 0;
    access.dimensions = access.counts[0] > 1;
    uint64_t bytes = 0;
    for (size_t i = 0; i < access.counts[0]; i++) {
        bytes |= ((UINT64_C(1) << access.run) - 1) << (first + i * access.strides[0]);
    }
    uint32_t *before = caught_up(self, stream);
    bool race = false;
    for (size_t other = 0; other < step; other++) {
        const uint64_t theirs = self->written[other] | (access.writes ? self->read[other] : 0);
        race = race || (!(*before >> other & 1U) && theirs & bytes);
    }
    *before |= 1U << step;
    (access.writes ? self->written : self->read)[step] = bytes;
    const ada_sim_command command = {ADA_SIM_OPERATOR, 0, "probe", state_access, NULL, &access};
    assert_int_equal(ada_sim_command_submit(self->streams[stream], &command) != musaSuccess, race);
    return race;
}

static bool run_program(model *self) {
    for (size_t step = 0; step < STEPS; step++) {
        const size_t stream = below(STREAMS);
        const size_t choice = below(10);
        if (choice < 2) {
            OK(musaEventRecord(self->event, self->streams[stream]));
            self->before_event = *caught_up(self, stream);
        } else if (choice < 5) {
            OK(musaStreamWaitEvent(self->streams[stream], self->event, 0));
            *caught_up(self, stream) |= self->before_event;
        } else if (choice < 6) {
            OK(musaStreamSynchronize(self->streams[stream]));
            self->before_host |= *caught_up(self, stream);
        } else if (access_at_random(self, stream, step)) {
            return true;
        }
    }
    return false;
}

static void races_are_those_of_the_model(void **state) {
    (void)state;
    int races = 0;
    FILE *sink = tmpfile();
    const int saved = dup(STDERR_FILENO);
    assert_true(sink && saved >= 0 && dup2(fileno(sink), STDERR_FILENO) >= 0);
    for (int program = 0; program < PROGRAMS; program++) {
        model self = {0};
        OK(musaMalloc((void **)&self.memory, BYTES));
        OK(musaEventCreate(&self.event));
        for (size_t i = 1; i < STREAMS; i++) {
            OK(musaStreamCreateWithFlags(&self.streams[i], i > 1));
        }
        races += run_program(&self);
        OK(musaDeviceReset());
        for (size_t i = 1; i < STREAMS; i++) {
            OK(musaStreamDestroy(self.streams[i]));
        }
        OK(musaEventDestroy(self.event));
        OK(musaFree(self.memory));
    }
    dup2(saved, STDERR_FILENO);
    fclose(sink);
    assert_in_range(races, PROGRAMS / 5, PROGRAMS - PROGRAMS / 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(races_are_those_of_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
