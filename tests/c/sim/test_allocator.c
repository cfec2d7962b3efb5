/* Runs with a device of 1 MiB. */
#include "core.h"
#include "testing.h"

#include <string.h>

static int64_t current(int measure) {
    return ada_core_get_stats(0).of[measure][ADA_CORE_ALL].current;
}

static void random_use_keeps_blocks_apart_and_the_books_balanced(void **state) {
    (void)state;
    enum { SLOTS = 32 };
    struct {
        void *pointer, *block;
        size_t size;
    } slots[SLOTS] = {0};
    int64_t requested = 0;
    uint32_t random = 1;
    for (int step = 0; step < 5000; step++) {
        random = random * 1664525 + 1013904223;
        size_t i = (random >> 8U) % SLOTS;
        if (slots[i].block) {
            const unsigned char *bytes = slots[i].pointer;
            assert_true(bytes[0] == i && bytes[slots[i].size - 1] == i);
            ada_core_free(slots[i].block);
            slots[i].block = NULL;
            requested -= (int64_t)slots[i].size;
        } else {
            slots[i].size = 1 + (random >> 16U);
            if (ada_core_allocate(slots[i].size, &slots[i].pointer, &slots[i].block) == 0) {
                memset(slots[i].pointer, (int)i, slots[i].size);
                requested += (int64_t)slots[i].size;
            }
        }
        size_t free_bytes = 0;
        size_t total = 0;
        musaMemGetInfo(&free_bytes, &total);
        assert_int_equal(current(ADA_CORE_REQUESTED_BYTES), requested);
        assert_int_equal(current(ADA_CORE_RESERVED_BYTES), total - free_bytes);
    }
    assert_true(ada_core_get_stats(0).retries > 0);
    for (size_t i = 0; i < SLOTS; i++) {
        ada_core_free(slots[i].block);
    }
    ada_core_empty_cache();
    assert_int_equal(current(ADA_CORE_RESERVED_BYTES), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_use_keeps_blocks_apart_and_the_books_balanced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
