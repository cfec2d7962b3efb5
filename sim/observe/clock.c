#include "observe/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bool has_line;
    size_t line;
    size_t size;
    uint64_t counts[];
} vector_clock;

static struct line {
    uint64_t count;
    bool taken;
} *lines;
static size_t line_count;

ada_sim_point ada_sim_host_point;

void *ada_sim_grow(void *memory, size_t old_size, size_t size) {
    char *grown = memory ? realloc(memory, size) : calloc(1, size);
    if (!grown) {
        fputs("torchada: error: the strict checks ran out of memory [sim-memory]\n", stderr);
        abort();
    }
    if (memory) {
        memset(grown + old_size, 0, size - old_size);
    }
    return grown;
}

static vector_clock *with_room(ada_sim_point *point, size_t size) {
    vector_clock *self = point->clock;
    if (!self || self->size < size) {
        self = ada_sim_grow(self, self ? sizeof *self + self->size * sizeof(uint64_t) : 0,
                            sizeof *self + size * sizeof(uint64_t));
        self->size = size;
        point->clock = self;
    }
    return self;
}

void ada_sim_clock_follow(ada_sim_point *later, const ada_sim_point *earlier) {
    const vector_clock *from = earlier->clock;
    vector_clock *to = from ? with_room(later, from->size) : NULL;
    for (size_t i = 0; to && i < from->size; i++) {
        to->counts[i] = from->counts[i] > to->counts[i] ? from->counts[i] : to->counts[i];
    }
}

bool ada_sim_clock_is_after(const ada_sim_point *point, ada_sim_tick tick) {
    const vector_clock *self = point->clock;
    return self && tick.line < self->size && self->counts[tick.line] >= tick.count;
}

/* A line is used again once the host knows that all its commands are finished. */
static size_t take_line(void) {
    size_t line = 0;
    while (
        line < line_count &&
        (lines[line].taken ||
         !ada_sim_clock_is_after(&ada_sim_host_point, (ada_sim_tick){line, lines[line].count}))) {
        line++;
    }
    if (line == line_count) {
        lines = ada_sim_grow(lines, line * sizeof *lines, ++line_count * sizeof *lines);
    }
    lines[line].taken = true;
    return line;
}

ada_sim_tick ada_sim_clock_advance(ada_sim_point *point) {
    ada_sim_clock_follow(point, &ada_sim_host_point);
    vector_clock *self = with_room(point, 0);
    const size_t line = self->has_line ? self->line : take_line();
    self = with_room(point, line + 1);
    self->has_line = true;
    self->line = line;
    self->counts[line] = ++lines[line].count;
    return (ada_sim_tick){line, self->counts[line]};
}

void ada_sim_clock_forget(ada_sim_point *point) {
    vector_clock *self = point->clock;
    if (self && self->has_line) {
        lines[self->line].taken = false;
    }
    free(self);
    point->clock = NULL;
}
