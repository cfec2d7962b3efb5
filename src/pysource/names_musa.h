/* Tells Python code that knows about MUSA from code that was written for CUDA alone. */
#ifndef ADA_PYSOURCE_NAMES_MUSA_H
#define ADA_PYSOURCE_NAMES_MUSA_H

#include <stdbool.h>
#include <stddef.h>

/* Holds if the code names MUSA: in a name (torch.musa, torch_musa, is_musa), as a device string
 * ("musa", "musa:0") or as the package ("torch_musa"). Comments, prose in strings, paths and
 * words such as "musan" do not count. */
bool ada_pysource_names_musa(const char *source, size_t length);

#endif
