/* A command line, sorted into what the driver has to do. */
#ifndef ADA_DRIVER_REQUEST_H
#define ADA_DRIVER_REQUEST_H

#include "base/message.h"
#include "base/words.h"
#include "torchada_flags.h"

typedef struct {
    ada_flags *flags;
    ada_words pool;
    ada_words rules;      /* the names of rule files */
    const char *output;   /* NULL for the default */
    const char *stop;     /* -c, -S, -E, -M, -MM or -fsyntax-only; NULL to link */
    const char *language; /* of -x, which holds for every source, as in nvcc */
    const char *depfile;
    const char *depfile_kind; /* -MD or -MMD, or NULL */
    const char *charset;      /* of -finput-charset, or NULL */
    const char *host;         /* the host's compiler as a command, or NULL for the default */
    bool host_dialect;
} ada_request;

/* Returns an exit status. Call ada_request_free in any case. */
int ada_request_read(ada_request *self, char *const *arguments);

/* The same for options that are translated already, which it then owns. It checks nothing. */
void ada_request_take(ada_request *self, ada_flags *flags);
void ada_request_free(ada_request *self);

#define ADA_EACH_FLAG(name, request) \
    for (size_t index_ = 0; ((name) = ada_flags_at((request)->flags, index_)); index_++)

/* Holds if one of the options in `list` was given, and is not dropped. */
bool ada_request_has(const ada_request *self, const char *list);

/* The same, for any option that starts with `prefix`. */
bool ada_request_has_prefix(const ada_request *self, const char *prefix);

/* The last value of a request to nvcc itself, or NULL. */
const char *ada_request_value(const ada_request *self, const char *option);

bool ada_is_device_source(const char *path);
bool ada_request_is_source(const ada_request *self, const char *path);

/* Says on stderr which options were dropped, if any. */
void ada_request_report_dropped(const ada_request *self, bool for_mcc);

/* Holds for the options that say what to write and where, which the driver passes its own way. */
bool ada_flag_is_about_output(const ada_flag *flag);

bool ada_flag_is_forced_include(const ada_flag *flag);

void ada_flag_add(const ada_flag *flag, ada_words *command);

/* Leaves out what only GCC knows. */
void ada_flag_add_for_mcc(const ada_flag *flag, ada_words *command);

#endif
