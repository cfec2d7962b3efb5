/* Reads the cards through MUSA's management library, MTML. They are numbered as in the whole
 * machine, whatever MUSA_VISIBLE_DEVICES hides. What MTML does not give is unknown. */
#ifndef ADA_MONITOR_H
#define ADA_MONITOR_H

#include "identity/identity.h"

#include <stdbool.h>
#include <stdint.h>

enum { ADA_MONITOR_TEXT_SIZE = 96 };

typedef struct ada_monitor ada_monitor;

typedef enum {
    ADA_READ_MEMORY_TOTAL, /* bytes */
    ADA_READ_MEMORY_USED,
    ADA_READ_MEMORY_FREE,
    ADA_READ_GPU_PERCENT,
    ADA_READ_MEMORY_PERCENT,
    ADA_READ_FAN_PERCENT,
    ADA_READ_CELSIUS,
    ADA_READ_MILLIWATTS,
    ADA_READ_GPU_CLOCK, /* MHz */
    ADA_READ_GPU_MAX_CLOCK,
    ADA_READ_MEMORY_CLOCK,
    ADA_READ_MEMORY_MAX_CLOCK,
} ada_reading;

typedef enum {
    ADA_TEXT_NAME,
    ADA_TEXT_UUID,   /* in NVIDIA's form, which starts with "GPU-" */
    ADA_TEXT_BUS_ID, /* as 00000000:3A:00.0 */
    ADA_TEXT_SERIAL,
    ADA_TEXT_DRIVER, /* MUSA's own version; it needs no card */
} ada_monitor_label;

/* MTML's record. */
typedef struct {
    char address[32];
    unsigned domain, bus, device, device_id, subsystem_id;
    char rest[52];
} ada_pci_info;

/* Returns NULL, and a static sentence in `why`, if MTML cannot be loaded or started. */
ada_monitor *ada_monitor_open(const char **why);
void ada_monitor_close(ada_monitor *self);

unsigned ada_monitor_count(const ada_monitor *self);

/* These return false for what is unknown, and for a card that does not exist. */
bool ada_monitor_read(const ada_monitor *self, unsigned card, ada_reading reading, uint64_t *value);
bool ada_monitor_text(const ada_monitor *self, unsigned card, ada_monitor_label label,
                      char text[ADA_MONITOR_TEXT_SIZE]);
bool ada_monitor_pci(const ada_monitor *self, unsigned card, ada_pci_info *info);

/* The NVIDIA capability that the cards pose as. MTML has no call for a card's own, so the first
 * call runs musaInfo. It is unknown on a machine with cards of several kinds. */
bool ada_monitor_capability(ada_monitor *self, ada_number *capability);

/* Finds a card by its index, UUID or bus address. */
bool ada_monitor_find(const ada_monitor *self, const char *id, unsigned *card);

#endif
