#include "scratch.h"

#include "driver/depfile.h"

static void expect_inputs(const ada_depfile *rule, const char *const *paths, size_t count) {
    assert_int_equal(ada_words_count(&rule->inputs), count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(ada_words_array(&rule->inputs)[i], paths[i]);
    }
}

static void the_first_rule_is_read(void **state) {
    ada_depfile rule = {0};
    (void)state;
    put("k.d", "k.o: /src/k.cu \\\n /usr/a.h  /src/中.h\n\n/usr/a.h:\n");
    assert_int_equal(ada_depfile_read(&rule, "k.d"), ADA_OK);
    expect_inputs(&rule, (const char *[]){"/src/k.cu", "/usr/a.h", "/src/中.h"}, 3);
    assert_int_equal(ada_depfile_write(&rule, "out.d", true), ADA_OK);
    expect_file("out.d", "k.o: \\\n  /src/k.cu \\\n  /usr/a.h \\\n  /src/中.h\n"
                         "/usr/a.h:\n/src/中.h:\n");
    ada_depfile_free(&rule);
}

static void any_name_survives_writing_and_reading(void **state) {
    static const char *const names[] = {"a b.h", "#1.h", "$HOME.h", "c:d.h", "t\tab.h", "b\\s.h"};
    ada_depfile written = {0};
    ada_depfile read = {0};
    (void)state;
    ada_buffer_add_text(&written.targets, "my\\ k.o");
    for (size_t i = 0; i < ADA_COUNT(names); i++) {
        ada_words_add(&written.inputs, names[i]);
    }
    assert_int_equal(ada_depfile_write(&written, "names.d", false), ADA_OK);
    assert_int_equal(ada_depfile_read(&read, "names.d"), ADA_OK);
    assert_string_equal(read.targets.data, "my\\ k.o");
    expect_inputs(&read, names, ADA_COUNT(names));
    ada_depfile_free(&written);
    ada_depfile_free(&read);
}

static void a_file_cut_short_anywhere_is_read_within_bounds(void **state) {
    static const char whole[] = "k.o: a\\ b.h \\\n $$c.h\\\n";
    (void)state;
    for (size_t length = 0; length < sizeof whole; length++) {
        ada_depfile rule = {0};
        put_bytes("cut.d", whole, length);
        assert_int_equal(ada_depfile_read(&rule, "cut.d") == ADA_OK, length >= strlen("k.o: "));
        assert_true(ada_words_count(&rule.inputs) <= 3);
        ada_depfile_free(&rule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_rule_is_read),
        cmocka_unit_test(any_name_survives_writing_and_reading),
        cmocka_unit_test(a_file_cut_short_anywhere_is_read_within_bounds),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
