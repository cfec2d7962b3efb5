/* What `port` and `check` share: their options, and running their jobs. */
#ifndef ADA_CLI_SOURCES_H
#define ADA_CLI_SOURCES_H

#include "cli/render.h"

#define ADA_SOURCES_HELP                                                                         \
    "  -I DIR             a folder that the build searches for headers; without any, torchada\n" \
    "                     works out from the tree which headers are the project's\n"             \
    "  --exclude PATTERN  leave a name or a path alone, as do those in TORCHADA_EXCLUDE_DIRS\n"  \
    "  --rules FILE       add a rule file, or the bundled one: flashinfer\n"                     \
    "  --strict           fail on warnings\n"                                                    \
    "  -v, --verbose      also show notes, such as on code that MUSA does not compile\n"         \
    "  -j, --jobs N       use N threads (default: one for each core)\n"                          \
    "\n"                                                                                         \
    "With a MUSA SDK in MUSA_HOME, names that its headers lack are reported too.\n"

/* The arguments that are left to read. */
typedef struct {
    char **next; /* ends in NULL */
    int status;  /* not ADA_EXIT_OK once one was wrong */
} ada_arguments;

/* These take the next argument if it is that option; either name may be NULL. The value may be
 * attached: -oOUT, --output=OUT. */
bool ada_arguments_flag(ada_arguments *self, const char *brief, const char *full);
bool ada_arguments_value(ada_arguments *self, const char *brief, const char *full,
                         const char **value);

typedef struct {
    ada_porter *porter;
    ada_buffer paths;           /* of const char * */
    ada_buffer include_folders; /* likewise */
    ada_excludes excludes;
    size_t threads;
    bool strict, verbose, help;
    ada_report report;
} ada_sources;

/* Takes the next argument if it is an option of the subcommand's own. */
typedef bool (*ada_own_option)(ada_arguments *arguments, void *context);

/* These print their own errors, and return an exit status. Call ada_sources_free in any case. */
int ada_sources_parse(ada_sources *self, char **argv, ada_own_option own, void *context);
int ada_sources_run(ada_sources *self, ada_job_mode mode, const char *output);

/* Prints the findings, none above `highest`, to `out`. */
void ada_sources_print(const ada_sources *self, FILE *out, ada_level highest);

void ada_sources_free(ada_sources *self);

#endif
