#include "journal/summary.h"
#include "testing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char journal[ADA_JOURNAL_PATH_SIZE];

static int new_journal(void **state) {
    (void)state;
    return ada_journal_create(journal);
}

static void note(ada_note_kind kind, const char *subject, const char *value) {
    assert_int_equal(ada_journal_write(journal, (ada_note){kind, 0, subject, value, ""}), ADA_OK);
}

static bool warns(void) {
    char *text = NULL;
    size_t length = 0;
    ada_summary summary;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    assert_int_equal(ada_summary_read(&summary, journal), ADA_OK);
    ada_summary_warn_if_unused(&summary, out);
    fclose(out);
    free(text);
    ada_summary_free(&summary);
    return length > 0;
}

static void notes_of_processes_that_write_at_once_are_merged(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        if (fork() == 0) {
            for (int j = 0; j < 200; j++) {
                note(ADA_NOTE_CARD, "10", i == 2 && j == 7 ? "1000" : "999");
            }
            _exit(0);
        }
    }
    note(ADA_NOTE_CARD, "9", "5");
    while (wait(NULL) > 0) {
    }
    ada_summary summary;
    assert_int_equal(ada_summary_read(&summary, journal), ADA_OK);
    const ada_fact *facts = ADA_ITEMS(summary.facts, ada_fact);
    assert_int_equal(ADA_ITEM_COUNT(summary.facts, ada_fact), 2);
    assert_string_equal(facts[0].note.subject, "9");
    assert_string_equal(facts[1].note.value, "1000");
    assert_int_equal(facts[1].processes, 4);
    ada_summary_free(&summary);
}

static void it_warns_only_after_a_refusal_with_no_sign_of_use(void **state) {
    (void)state;
    assert_false(warns());
    note(ADA_NOTE_REFUSED, "theirs", "theirs");
    assert_true(warns());
    note(ADA_NOTE_STARTED, "", "");
    assert_false(warns()); /* it may have been killed at work */
    note(ADA_NOTE_FINISHED, "", "");
    assert_true(warns());
    note(ADA_NOTE_CARD, "0", "512");
    assert_false(warns());
}

static void a_descriptor_that_now_is_another_file_is_left_alone(void **state) {
    (void)state;
    FILE *other = tmpfile();
    if (!other) {
        fail_msg("%s", "there is no temporary file");
        return;
    }
    int fd = (int)strtol(strrchr(journal, '/') + 1, NULL, 10);
    assert_int_equal(dup2(fileno(other), fd), fd);
    assert_int_equal(ada_journal_write(journal, (ada_note){ADA_NOTE_TOLD, 0, "", "", ""}),
                     ADA_SYSTEM);
    assert_int_equal(fgetc(other), EOF);
    fclose(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(notes_of_processes_that_write_at_once_are_merged, new_journal),
        cmocka_unit_test_setup(it_warns_only_after_a_refusal_with_no_sign_of_use, new_journal),
        cmocka_unit_test_setup(a_descriptor_that_now_is_another_file_is_left_alone, new_journal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
