/* Exit statuses, and the messages of torchada's programs: "torchada: LEVEL: TEXT [ID]". */
#ifndef ADA_BASE_MESSAGE_H
#define ADA_BASE_MESSAGE_H

#include "torchada.h"

enum {
    ADA_EXIT_OK = 0,
    ADA_EXIT_FAILED = 1, /* findings, or a job that failed */
    ADA_EXIT_USAGE = 2,  /* a wrong call */
};

void ada_say(ada_level level, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Says an error, and has the value `status`. */
#define ada_error(status, ...) (ada_say(ADA_ERROR, __VA_ARGS__), status)

/* Reports that memory ran out, if `failed` says so or a list of words does. Otherwise returns 0. */
int ada_check_memory(bool failed);

/* Reports, from errno, that the environment could not be changed. */
int ada_cannot_set_environment(void);

#endif
