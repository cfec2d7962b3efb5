#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>

int ada_cli_error(int status, const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("torchada: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " [%s]\n", id);
    va_end(arguments);
    return status;
}
