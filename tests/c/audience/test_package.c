#include "audience/verdict.h"
#include "scratch.h"

static bool is_told_cuda(const char *path) {
    return ada_verdict_of_package("theirs", path).flags & ADA_TOLD_CUDA;
}

static void odd_entries_neither_count_nor_stop_the_search(void **state) {
    (void)state;
    assert_int_equal(mkdir("theirs", 0700) || mkdir("theirs/__pycache__", 0700), 0);
    assert_int_equal(mkfifo("theirs/pipe.py", 0600) || symlink("pipe.py", "theirs/link.py") ||
                         symlink(".", "theirs/loop") || symlink("gone", "theirs/gone.so"),
                     0);
    put("theirs/empty.py", "");
    put("theirs/cut.so", "\177ELF\2");
    put("theirs/notes.txt", "import torch_musa");
    put("theirs/__pycache__/old.py", "import torch_musa");
    assert_true(is_told_cuda("theirs"));
    assert_true(is_told_cuda("missing"));

    put("port.py", "\xEF\xBB\xBF# caf\xE9\r\nimport torch_musa\r\n");
    assert_int_equal(symlink("../port.py", "theirs/port.py"), 0);
    assert_false(is_told_cuda("theirs"));
    assert_false(is_told_cuda("port.py"));
}

static void an_exception_covers_whole_names_only(void **state) {
    (void)state;
    ada_verdict verdict;
    assert_true(ada_verdict_by_name("torch.nn", false, &verdict));
    assert_false(ada_verdict_by_name("torchmetrics", true, &verdict));
    assert_true(ada_verdict_by_name("kernels.utils", true, &verdict));
    assert_false(ada_verdict_by_name("kernels.utils", false, &verdict));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_entries_neither_count_nor_stop_the_search),
        cmocka_unit_test(an_exception_covers_whole_names_only),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
