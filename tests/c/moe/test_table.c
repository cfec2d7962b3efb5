#include "moe/table.h"
#include "testing.h"

static void assert_name(ada_moe_table table, const char *expected) {
    ada_buffer out = {0};
    assert_true(ada_moe_table_name(&table, &out));
    assert_string_equal(out.data, expected);
    ada_buffer_free(&out);
}

static void a_name_has_only_the_parts_that_apply(void **state) {
    (void)state;
    assert_name((ada_moe_table){8, 768, "MTT S5000", NULL, 0, 0, false, false},
                "E=8,N=768,device_name=MTT_S5000.json");
    assert_name((ada_moe_table){8, 768, "MTT S5000", "", 0, 128, false, true},
                "E=8,N=768,device_name=MTT_S5000_down.json");
    assert_name((ada_moe_table){1, 2, "X", "fp8_w8a8", 128, 64, true, true},
                "E=1,N=2,device_name=X,dtype=fp8_w8a8,block_shape=[128, 64],"
                "per_channel_quant=True_down.json");
}

static void a_name_cannot_leave_its_folder(void **state) {
    (void)state;
    assert_name((ada_moe_table){1, 2, "/../%s", "a/b", 0, 0, false, false},
                "E=1,N=2,device_name=_.._%s,dtype=a_b.json");
}

static void the_first_of_the_nearest_rows_wins(void **state) {
    (void)state;
    ada_moe_search search = {.tokens = 12};
    assert_true(ada_moe_search_offer(&search, 1));
    assert_true(ada_moe_search_offer(&search, 8));
    assert_false(search.covered);
    assert_false(ada_moe_search_offer(&search, 16));
    assert_true(search.covered);
    assert_true(ada_moe_search_offer(&search, 12));
    assert_false(ada_moe_search_offer(&search, 2));
    assert_true(search.covered);
}

static void distances_do_not_overflow(void **state) {
    (void)state;
    ada_moe_search search = {.tokens = INT64_MIN};
    assert_true(ada_moe_search_offer(&search, INT64_MAX));
    assert_true(ada_moe_search_offer(&search, 0));
}

static void assert_default(ada_moe_table table, int64_t tokens, bool marlin, ada_moe_row expected) {
    ada_moe_row row = ada_moe_default_row(&table, tokens, marlin);
    assert_memory_equal(&row, &expected, sizeof row);
}

static void defaults_follow_the_batch_and_the_type(void **state) {
    (void)state;
    ada_moe_table table = {.experts = 8};
    assert_default(table, 8, false, (ada_moe_row){16, 32, 64, 1, 0, 0});
    assert_default(table, 9, false, (ada_moe_row){64, 64, 32, 8, 0, 0});
    assert_default(table, 32, true, (ada_moe_row){16, 32, 64, 1, 0, 0});
    assert_default(table, 33, true, (ada_moe_row){64, 64, 32, 8, 0, 0});
    table.dtype = "fp8_w8a8";
    assert_default(table, 8, false, (ada_moe_row){64, 128, 128, 1, 4, 2});
    assert_default(table, 9, false, (ada_moe_row){128, 256, 128, 32, 8, 2});
    table.block_n = 32;
    table.block_k = 128;
    assert_default(table, 1, false, (ada_moe_row){64, 32, 128, 32, 4, 2});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_only_the_parts_that_apply),
        cmocka_unit_test(a_name_cannot_leave_its_folder),
        cmocka_unit_test(the_first_of_the_nearest_rows_wins),
        cmocka_unit_test(distances_do_not_overflow),
        cmocka_unit_test(defaults_follow_the_batch_and_the_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
