#include "pysource/names_musa.h"
#include "testing.h"

#include <stdlib.h>
#include <string.h>

/* Works on an exact-size copy, so that the sanitizer sees any read past the end. */
static bool names_musa(const char *source, size_t length) {
    char *copy = malloc(length + !length);
    assert_non_null(copy);
    memcpy(copy, source, length);
    bool result = ada_pysource_names_musa(copy, length);
    free(copy);
    return result;
}

static const char *const aware[] = {
    "import torch_musa",
    "if torch.musa.is_available(): pass",
    "x.is_musa",
    "IS_MUSA = 1",
    "d.type == 'musa'",
    "f\"musa:{rank}\"",
    "find_spec(\"torch_musa\")",
    "s = '#'; torch.musa",
    "s = '''it's'''\r\ntorch.musa",
    "# comment\rtorch.musa",
    "s = 'unclosed\ntorch.musa",
    "\xEF\xBB\xBFmusa = 1",
};

static const char *const unaware[] = {
    "",
    "x = 1  # torch.musa",
    "\"\"\"Runs on torch.musa too.\n\nmusa\n\"\"\"",
    "print('no musa here')",
    "noise = load(musan_dir, 'musan')",
    "open('/home/musa/data')",
    "s = 'a\\' torch.musa'",
    "s = 'a\\\r\n torch.musa'",
    "s = r'''unclosed\ntorch.musa",
};

static void code_that_names_musa_is_recognised(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof aware / sizeof *aware; i++) {
        if (!names_musa(aware[i], strlen(aware[i]))) {
            fail_msg("missed: %s", aware[i]);
        }
    }
}

static void comments_prose_and_longer_words_do_not_count(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof unaware / sizeof *unaware; i++) {
        if (names_musa(unaware[i], strlen(unaware[i]))) {
            fail_msg("wrongly matched: %s", unaware[i]);
        }
    }
}

static void a_source_cut_anywhere_before_the_name_does_not_match(void **state) {
    (void)state;
    const char source[] = "a = (rb'\\'', \"\"\"\\\r\n\"\"\") \\\n# c\n\0 'musa'";
    for (size_t length = 0; length < sizeof source - 1; length++) {
        assert_false(names_musa(source, length));
    }
    assert_true(names_musa(source, sizeof source - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_that_names_musa_is_recognised),
        cmocka_unit_test(comments_prose_and_longer_words_do_not_count),
        cmocka_unit_test(a_source_cut_anywhere_before_the_name_does_not_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
