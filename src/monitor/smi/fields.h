/* The fields of `nvidia-smi --query-gpu`. The table shows the same ones. */
#ifndef ADA_SMI_FIELDS_H
#define ADA_SMI_FIELDS_H

#include "monitor/monitor.h"

#include <stdio.h>

typedef struct ada_smi_field ada_smi_field;

/* NULL if nvidia-smi has no such field. */
const ada_smi_field *ada_smi_field_find(const char *name);

/* Its heading, given the name that it was asked for by. */
const char *ada_smi_field_heading(const ada_smi_field *self, const char *name);

/* Such as "MiB", or "". */
const char *ada_smi_field_unit(const ada_smi_field *self);

/* Writes the value without its unit. Returns false if it is unknown. */
bool ada_smi_field_read(const ada_smi_field *self, ada_monitor *monitor, unsigned card,
                        char text[ADA_MONITOR_TEXT_SIZE]);

/* Lists those that can have a value. */
void ada_smi_fields_print(FILE *out);

#endif
