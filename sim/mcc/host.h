/* The host's compiler, as mcc runs it. */
#ifndef ADA_MCC_HOST_H
#define ADA_MCC_HOST_H

#include "base/process.h"

/* Runs it with the `common` options, those in `text`, then `more`. Returns its exit status. */
int ada_mcc_run_host(const ada_words *common, const char *text, const ada_words *more,
                     const char *output, ada_process_options options);

/* Compiles rewritten C++ as far as `stop` says, such as "-c". If `with_checks`, the result holds
 * the checked form too. */
int ada_mcc_generate(const ada_words *common, ada_buffer *code, bool with_checks, const char *stop,
                     const char *output);

#endif
