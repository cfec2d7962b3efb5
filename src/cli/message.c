#include "cli/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int ada_cli_error(int status, const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("torchada: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " [%s]\n", id);
    va_end(arguments);
    return status;
}

int ada_cli_cannot_set(void) {
    return ada_cli_error(ADA_EXIT_FAILED, "environment", "cannot set the environment: %s",
                         strerror(errno));
}
