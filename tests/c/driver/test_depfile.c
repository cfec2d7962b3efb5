#include "scratch.h"

#include "driver/depfile.h"

#include <fcntl.h>
#include <time.h>

static void expect_inputs(const ada_depfile *rule, const char *const *paths, size_t count) {
    assert_int_equal(ada_words_count(&rule->inputs), count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(ada_words_array(&rule->inputs)[i], paths[i]);
    }
}

static void inputs_leave_the_shadow(void **state) {
    ada_depfile rule = {0};
    (void)state;
    put("k.d", "k.o: /my\\ cache/1/src/k.cu \\\n /usr/a.h  /my\\ cache/1/src/中.h\n\n/usr/a.h:\n");
    assert_int_equal(ada_depfile_read(&rule, "k.d", "/my cache/1"), ADA_OK);
    expect_inputs(&rule, (const char *[]){"/src/k.cu", "/usr/a.h", "/src/中.h"}, 3);
    assert_true(ada_words_count(&rule.own) == 2 && ada_words_have(&rule.installed, "/usr/a.h"));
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
    assert_int_equal(ada_depfile_read(&read, "names.d", ""), ADA_OK);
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
        assert_int_equal(ada_depfile_read(&rule, "cut.d", "") == ADA_OK, length >= strlen("k.o: "));
        assert_true(ada_words_count(&rule.inputs) <= 3);
        ada_depfile_free(&rule);
    }
}

static void set_time(const char *path, time_t when) {
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{when, 0}, {when, 0}}, 0), 0);
}

static void stamp(void) {
    ada_words own = {0};
    ada_words installed = {0};
    put(ada_words_add(&own, "a.h"), "header");
    put(ada_words_add(&installed, "first.h"), "header");
    put(ada_words_add(&installed, "second.h"), "header");
    put("k.o", "object");
    set_time("a.h", time(NULL) + 3600); /* from a machine whose clock is ahead */
    assert_int_equal(ada_stamp_write("k.o", 7, &own, &installed), ADA_OK);
    ada_words_free(&own);
    ada_words_free(&installed);
    assert_true(ada_stamp_holds("k.o", 7));
}

static void a_stamp_holds_until_anything_changes(void **state) {
    (void)state;
    assert_false(ada_stamp_holds("k.o", 7));
    stamp();
    assert_false(ada_stamp_holds("k.o", 8));
    /* An older time counts too: that is what unpacking an earlier release leaves. */
    set_time("a.h", 1);
    assert_false(ada_stamp_holds("k.o", 7));
    static const char *const files[] = {"a.h", "k.o", "k.o.stamp"};
    for (size_t i = 0; i < ADA_COUNT(files); i++) {
        stamp();
        assert_int_equal(truncate(files[i], 3), 0);
        assert_false(ada_stamp_holds("k.o", 7));
        stamp();
        assert_int_equal(remove(files[i]), 0);
        assert_false(ada_stamp_holds("k.o", 7));
    }
}

static void a_stamp_sees_an_installed_header_edited_removed_or_installed_again(void **state) {
    (void)state;
    stamp();
    set_time("second.h", time(NULL) + 2);
    assert_false(ada_stamp_holds("k.o", 7));
    stamp();
    assert_int_equal(remove("second.h"), 0);
    assert_false(ada_stamp_holds("k.o", 7));
    stamp();
    set_time("first.h", 1);
    set_time("second.h", 1);
    assert_false(ada_stamp_holds("k.o", 7));
}

static void a_new_compiler_changes_the_key(void **state) {
    ada_words command = {0};
    (void)state;
    ada_words_split(&command, "env ./mcc -c", " ");
    put("mcc", "release 1");
    uint64_t before = ada_stamp_hash_command(0, &command);
    assert_int_equal(ada_stamp_hash_command(0, &command), before);
    put("mcc", "release 1.1");
    assert_int_not_equal(ada_stamp_hash_command(0, &command), before);
    ada_words_free(&command);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_leave_the_shadow),
        cmocka_unit_test(any_name_survives_writing_and_reading),
        cmocka_unit_test(a_file_cut_short_anywhere_is_read_within_bounds),
        cmocka_unit_test(a_stamp_holds_until_anything_changes),
        cmocka_unit_test(a_stamp_sees_an_installed_header_edited_removed_or_installed_again),
        cmocka_unit_test(a_new_compiler_changes_the_key),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
