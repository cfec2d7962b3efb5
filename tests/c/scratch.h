/* A temporary working folder for a group of tests, and files in it. */
#ifndef ADA_TEST_SCRATCH_H
#define ADA_TEST_SCRATCH_H

#include "testing.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[PATH_MAX];

static inline int enter_scratch(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    ada_path_join(scratch, temporary ? temporary : "/tmp", "torchada-test-XXXXXX");
    return !mkdtemp(scratch) || chdir(scratch) != 0;
}

static inline int remove_one(const char *path, const struct stat *info, int type, struct FTW *at) {
    (void)info, (void)type, (void)at;
    return remove(path);
}

static inline int remove_tree(const char *path) {
    return nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static inline int leave_scratch(void **state) {
    (void)state;
    return remove_tree(scratch);
}

static inline void put_bytes(const char *path, const char *bytes, size_t length) {
    ada_draft draft;
    assert_int_equal(ada_draft_open(&draft, path, 0700), ADA_OK);
    assert_int_equal(ada_draft_close(&draft, ada_write_all(draft.fd, bytes, length)), ADA_OK);
}

static inline void put(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

static inline void expect_file(const char *path, const char *expected) {
    ada_buffer text = {0};
    assert_int_equal(ada_read_file(path, &text, NULL), ADA_OK);
    assert_string_equal(text.length ? text.data : "", expected);
    ada_buffer_free(&text);
}

#endif
