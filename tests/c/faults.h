/* Makes one call of many fail. A folder's fixtures.cmake names the functions to wrap. */
#ifndef ADA_TEST_FAULTS_H
#define ADA_TEST_FAULTS_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>

typedef enum { NO_FAULT, NO_MEMORY, DISK_FULL, KILLED } fault;

static fault armed;
static long countdown; /* the calls that are left before the one that fails */

static inline bool allocation_fails(void) {
    if (armed != NO_MEMORY || countdown-- != 0) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

static inline bool writing_fails(void) {
    if (armed < DISK_FULL || countdown-- != 0) {
        return false;
    }
    if (armed == KILLED) {
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker picks the names
#define WRAP(type, name, parameters, arguments, fails, failure) \
    type __real_##name parameters;                              \
    type __wrap_##name parameters {                             \
        return fails ? failure : __real_##name arguments;       \
    }
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

#endif
