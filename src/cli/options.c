#include "cli/options.h"

#include "base/message.h"
#include "base/words.h"

#include <string.h>

int ada_next_option(int argc, char **argv, const char *letters, const struct option *names) {
    /* getopt_long passes over the words that are no options before it reads one. */
    int at = optind;
    while (at < argc - 1 && (argv[at][0] != '-' || !argv[at][1])) {
        at++;
    }
    const char *given = at < argc ? argv[at] : "";
    int index = -1;
    optarg = NULL;
    int code = getopt_long(argc, argv, letters, names, &index);
    /* A guess could do harm: --in would mean --in-place. */
    bool abridged = index >= 0 && !ada_after(given + strlen("--"), names[index].name);
    if (code == ADA_OPTION_WRONG || abridged) {
        return ada_error(ADA_OPTION_WRONG, "usage", "unknown option '%s'; see 'torchada %s --help'",
                         given, argv[0]);
    }
    bool empty = optarg && !*optarg && (index < 0 || names[index].has_arg == required_argument);
    return code == ':' || empty ? ada_error(ADA_OPTION_WRONG, "usage", "'%s' needs a value", given)
                                : code;
}
