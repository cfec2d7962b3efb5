/* Decides what a piece of Python code is told about the machine under `torchada run`.
 * docs/running.md gives the rules. */
#ifndef ADA_AUDIENCE_VERDICT_H
#define ADA_AUDIENCE_VERDICT_H

#include <stdbool.h>
#include <stddef.h>

#define ADA_TOLD_CUDA 1U  /* is_available() is True, and the card has an NVIDIA identity */
#define ADA_READS_CUDA 2U /* a device's type and text say "cuda" */
#define ADA_RELAYS 4U     /* whatever it asks counts as its caller's question */
#define ADA_PASSES_ON 8U  /* what it saves, and the errors that it meets, count as its caller's */
#define ADA_OURS 16U      /* torchada's own, which asks on behalf of others */

typedef struct {
    unsigned flags;
    const char *reason; /* static, for the user; NULL if the verdict is of no interest to them */
} ada_verdict;

/* Finds a module in the table of exceptions, by its dotted name. Most entries hold only for an
 * installed package: the user's own may have the same name. */
bool ada_verdict_by_name(const char *module, bool installed, ada_verdict *verdict);

/* For one of the user's files. */
ada_verdict ada_verdict_of_source(const char *source, size_t length);

/* For the whole of an installed package, which is a folder or a single file. `name` is the one
 * that imports it. What cannot be read does not count. */
ada_verdict ada_verdict_of_package(const char *name, const char *path);

/* The flags for one module of a package that has `flags`. If it compares a device with "musa", it
 * reads that spelling. */
unsigned ada_verdict_for_module(unsigned flags, const char *source, size_t length);

#endif
