/* torchada's C API for command lines: translates nvcc's options into mcc's, each as a whole.
 *
 * The rules at the top of torchada.h hold here too. */
#ifndef TORCHADA_FLAGS_H
#define TORCHADA_FLAGS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    ADA_FLAG_INPUT,   /* a file */
    ADA_FLAG_COMMON,  /* for mcc and the host's compiler; so is any option that is not nvcc's */
    ADA_FLAG_DEVICE,  /* for mcc alone */
    ADA_FLAG_LINK,    /* for the linker; its place among the inputs matters */
    ADA_FLAG_DRIVER,  /* a request to nvcc itself, under its long name: "--dryrun" */
    ADA_FLAG_DROPPED, /* means nothing on MUSA */
    ADA_FLAG_REFUSED, /* cannot be done, or is malformed */
} ada_flag_kind;

typedef struct {
    ada_flag_kind kind;
    /* The option on MUSA. One that is dropped or refused is here as it was given. */
    const char *text;
    /* Its second word, or NULL; "-Idir" comes back as "-I" and "dir". For a refused one, why. */
    const char *value;
} ada_flag;

typedef enum {
    ADA_DIALECT_NVCC,
    ADA_DIALECT_HOST, /* gcc's and clang's: only libraries are renamed */
} ada_dialect;

typedef struct ada_flags ada_flags;

/* Translates `arguments`, which end in NULL and do not include the program's name. Response files
 * are read. Returns NULL if memory runs out. */
ada_flags *ada_flags_translate(const char *const *arguments, ada_dialect dialect);
void ada_flags_free(ada_flags *self);

/* In the order given, and NULL past the last. One option may become several. */
const ada_flag *ada_flags_at(const ada_flags *self, size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
