#include "observe/overlap.h"

#include "observe/clock.h"

#include <stdlib.h>
#include <string.h>

void ada_sim_bits_set(uint8_t *bits, size_t first, size_t count) {
    while (count) {
        if (first % 8 == 0 && count >= 16) {
            memset(bits + first / 8, 0xff, count / 8);
            first += count - count % 8;
            count %= 8;
        } else {
            const size_t here = count < 8 - first % 8 ? count : 8 - first % 8;
            bits[first / 8] |= (uint8_t)(((1U << here) - 1) << (first % 8));
            first += here;
            count -= here;
        }
    }
}

uintptr_t ada_sim_access_end(const ada_sim_access *self) {
    uintptr_t end = (uintptr_t)self->start + self->run;
    for (size_t i = 0; i < self->dimensions; i++) {
        end += (self->counts[i] - 1) * self->strides[i];
    }
    return end;
}

static bool has_same_pattern(const ada_sim_access *a, const ada_sim_access *b) {
    const size_t bytes = a->dimensions * sizeof(size_t);
    return a->start == b->start && a->run == b->run && a->dimensions == b->dimensions &&
           memcmp(a->counts, b->counts, bytes) == 0 && memcmp(a->strides, b->strides, bytes) == 0 &&
           !a->bits == !b->bits && (!a->bits || memcmp(a->bits, b->bits, (a->run + 7) / 8) == 0);
}

bool ada_sim_access_covers(const ada_sim_access *self, const ada_sim_access *other) {
    if (ada_sim_access_is_solid(self)) {
        return self->start <= other->start && ada_sim_access_end(other) <= ada_sim_access_end(self);
    }
    return has_same_pattern(self, other) && (other->partly || !self->partly);
}

/* A bit for each byte from `first` up to `end`. */
static uint8_t *draw(const ada_sim_access *self, uintptr_t first, uintptr_t end) {
    uint8_t *bits = ada_sim_grow(NULL, 0, (end - first + 7) / 8);
    for (uintptr_t at = first; self->bits && at < end; at++) {
        ada_sim_bits_set(bits, at - first, ada_sim_bit(self->bits, at - (uintptr_t)self->start));
    }
    size_t index[ADA_SIM_ACCESS_DIMENSIONS + 1] = {0};
    while (!self->bits && !index[self->dimensions]) {
        uintptr_t from = (uintptr_t)self->start;
        for (size_t i = 0; i < self->dimensions; i++) {
            from += index[i] * self->strides[i];
        }
        const uintptr_t to = from + self->run < end ? from + self->run : end;
        from = from > first ? from : first;
        ada_sim_bits_set(bits, from - first, from < to ? to - from : 0);
        index[0]++;
        for (size_t i = 0; i < self->dimensions && index[i] == self->counts[i]; i++) {
            index[i] = 0;
            index[i + 1]++;
        }
    }
    return bits;
}

uintptr_t ada_sim_access_meet(const ada_sim_access *a, const ada_sim_access *b) {
    if (a->partly || b->partly) {
        const ada_sim_access *vague = a->partly ? a : b;
        const ada_sim_access *exact = a->partly ? b : a;
        return !exact->partly && ada_sim_access_covers(exact, vague) ? (uintptr_t)vague->start : 0;
    }
    const uintptr_t first = (uintptr_t)(a->start > b->start ? a->start : b->start);
    const uintptr_t a_end = ada_sim_access_end(a);
    const uintptr_t b_end = ada_sim_access_end(b);
    const uintptr_t end = a_end < b_end ? a_end : b_end;
    if (first >= end || (ada_sim_access_is_solid(a) && ada_sim_access_is_solid(b))) {
        return first < end ? first : 0;
    }
    uint8_t *in_a = draw(a, first, end);
    uint8_t *in_b = draw(b, first, end);
    uintptr_t met = 0;
    for (size_t i = 0; !met && i < (end - first + 7) / 8; i++) {
        const unsigned both = in_a[i] & in_b[i];
        met = both ? first + 8 * i + (unsigned)__builtin_ctz(both) : 0;
    }
    free(in_a);
    free(in_b);
    return met;
}
