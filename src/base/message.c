#include "base/message.h"

#include "base/findings.h"
#include "base/words.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ada_say(ada_level level, const char *id, const char *format, ...) {
    char text[3 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bool starved = level == ADA_ERROR && ada_words_ran_out();
    /* One write, since the compilers of a parallel build share the stream. */
    fprintf(stderr, "torchada: %s: %s [%s]\n", ada_level_name(level),
            starved ? ada_status_text(ADA_NO_MEMORY) : text, starved ? "no-memory" : id);
}

int ada_check_memory(bool failed) {
    return failed || ada_words_ran_out()
               ? ada_error(ADA_EXIT_FAILED, "no-memory", "%s", ada_status_text(ADA_NO_MEMORY))
               : ADA_EXIT_OK;
}

int ada_cannot_set_environment(void) {
    return ada_error(ADA_EXIT_FAILED, "environment", "cannot set the environment: %s",
                     strerror(errno));
}
