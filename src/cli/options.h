/* Reading a subcommand's options. */
#ifndef ADA_CLI_OPTIONS_H
#define ADA_CLI_OPTIONS_H

#include <getopt.h>

enum {
    ADA_OPTIONS_END = -1,
    ADA_OPTION_WRONG = '?',
    ADA_OPTION_FIRST_LONG = 256, /* from here on, codes are for options that have no letter */
};

/* As getopt_long, with the subcommand's name in argv[0]. `letters` must have the ':' that tells a
 * missing value from an unknown option. A wrong option, or an empty value, is reported. */
int ada_next_option(int argc, char **argv, const char *letters, const struct option *names);

#endif
