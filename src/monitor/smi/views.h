/* What nvidia-smi prints, in the layouts that scripts parse. */
#ifndef ADA_SMI_VIEWS_H
#define ADA_SMI_VIEWS_H

#include "base/words.h"
#include "monitor/monitor.h"

typedef struct {
    ada_monitor *monitor;
    ada_buffer cards; /* unsigned */
    ada_words fields; /* valid names */
    bool units;
} ada_smi_view;

void ada_smi_print_table(const ada_smi_view *view);
void ada_smi_print_list(const ada_smi_view *view);
void ada_smi_print_heading(const ada_smi_view *view);
void ada_smi_print_rows(const ada_smi_view *view);

#endif
