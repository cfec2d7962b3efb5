#include "redirect/device.h"
#include "testing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { CUDA = 1, MUSA = 20, ON_CPU = 7, ON_CUDA = 107, ON_MUSA = 2007, THREW = -1 };

static void *load(const char *kind, int abi) {
    char path[4096];
    snprintf(path, sizeof path, FIXTURES "/lib%s_%d.so", kind, abi);
    void *library = dlopen(path, RTLD_LAZY);
    assert_non_null(library);
    return library;
}

static int parse(void *library, const char *text) {
    return ((int (*)(const char *))dlsym(library, "parse"))(text);
}

static const char *install(int abi) {
    return ada_redirect_install(abi ? "libc10_1.so" : "libc10_0.so", CUDA, MUSA);
}

/* The lines of the process's memory map that are about the fixtures. */
static void read_protections(char *out, size_t size) {
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) {
        fail();
        return;
    }
    size_t used = 0;
    for (char line[8192]; fgets(line, sizeof line, maps);) {
        if (strstr(line, "relro_1.so") && used < size) {
            used += (size_t)snprintf(out + used, size - used, "%s", line);
        }
    }
    fclose(maps);
    assert_true(used > 0 && used < size);
}

static void every_kind_of_slot_is_redirected_and_restored(void **state) {
    (void)state;
    const char *const kinds[] = {"lazy", "relro", "noplt"};
    for (int i = 0; i < 6; i++) {
        void *library = load(kinds[i / 2], i % 2);
        assert_null(install(i % 2));
        assert_int_equal(parse(library, "cuda"), ON_MUSA);
        assert_int_equal(parse(library, "cuda"), ON_MUSA); /* lazy binding did not take it back */
        assert_int_equal(parse(library, "cuda:3"), MUSA * 100 + 3);
        assert_int_equal(parse(library, "cuda:12"), MUSA * 100 + 12);
        assert_int_equal(parse(library, "cpu"), ON_CPU);
        assert_int_equal(parse(library, "bad"), THREW);
        assert_null(ada_redirect_undo());
        assert_int_equal(parse(library, "cuda"), ON_CUDA);
        assert_int_equal(ada_redirect_slots(), 0);
        dlclose(library);
    }
}

static void read_only_pages_are_read_only_again(void **state) {
    (void)state;
    char before[16384];
    char after[sizeof before];
    void *library = load("relro", 1);
    read_protections(before, sizeof before);
    assert_null(install(1));
    read_protections(after, sizeof after);
    assert_string_equal(before, after);
    assert_null(ada_redirect_undo());
    dlclose(library);
}

static void a_rescan_reaches_later_libraries_even_after_an_unload(void **state) {
    (void)state;
    void *first = load("lazy", 1);
    void *second = load("relro", 1);
    assert_null(install(1));
    dlclose(first);
    void *late = load("noplt", 1);
    assert_int_equal(parse(late, "cuda"), ON_CUDA);
    assert_null(ada_redirect_rescan());
    assert_int_equal(parse(late, "cuda"), ON_MUSA);
    assert_null(ada_redirect_undo());
    assert_null(ada_redirect_rescan());
    assert_int_equal(parse(late, "cuda"), ON_CUDA);
    dlclose(late);
    dlclose(second);
}

static void a_failed_install_names_its_cause(void **state) {
    (void)state;
    assert_non_null(strstr(ada_redirect_install("libabsent.so", CUDA, MUSA), "not loaded"));
    void *unused = load("c10", 0);
    assert_non_null(strstr(install(0), "no loaded library calls"));
    assert_int_equal(ada_redirect_slots(), 0);
    dlclose(unused);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_install_names_its_cause),
        cmocka_unit_test(every_kind_of_slot_is_redirected_and_restored),
        cmocka_unit_test(read_only_pages_are_read_only_again),
        cmocka_unit_test(a_rescan_reaches_later_libraries_even_after_an_unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
