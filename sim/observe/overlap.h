/* The geometry of accesses. */
#ifndef ADA_SIM_OVERLAP_H
#define ADA_SIM_OVERLAP_H

#include <sim/command.h>

/* The address after its last byte. */
uintptr_t ada_sim_access_end(const ada_sim_access *self);

/* Whether it means every byte from its start to its end. */
static inline bool ada_sim_access_is_solid(const ada_sim_access *self) {
    return !self->dimensions && !self->bits && !self->partly;
}

/* Holds only if `self` means every byte that `other` may mean. It does not try hard. */
bool ada_sim_access_covers(const ada_sim_access *self, const ada_sim_access *other);

/* The first byte that both are sure to mean, or 0. Where one means only a part that is not known,
 * the other must have all of it, and this is its start. */
uintptr_t ada_sim_access_meet(const ada_sim_access *a, const ada_sim_access *b);

static inline bool ada_sim_bit(const uint8_t *bits, size_t index) {
    return (unsigned)bits[index / 8] >> (index % 8) & 1U;
}

void ada_sim_bits_set(uint8_t *bits, size_t first, size_t count);

#endif
