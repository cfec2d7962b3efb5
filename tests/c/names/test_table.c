#include "names/names.h"
#include "testing.h"
#include "torchada.h"

#include <string.h>

static void every_entry_is_found(void **state) {
    (void)state;
    assert_true(ada_name_count > 10000);
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        const char *cuda = ada_name_cuda(name);
        assert_int_equal(strlen(cuda), name->length);
        assert_true(name->length < ADA_NAME_LIMIT && strlen(ada_name_musa(name)) < ADA_NAME_LIMIT);
        assert_ptr_equal(ada_names_find(cuda, name->length), name);
    }
}

/* Otherwise porting twice would differ from porting once. */
static void no_musa_name_is_a_cuda_name(void **state) {
    (void)state;
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        const char *musa = ada_name_musa(name);
        assert_null(ada_names_find(musa, strlen(musa)));
        assert_null(ada_names_find_header(musa, strlen(musa)));
        assert_true(!*musa != !ada_name_reason(name));
    }
}

static void only_renames_are_mapped(void **state) {
    (void)state;
    assert_string_equal(ada_map_name("cudaMalloc"), "musaMalloc");
    assert_string_equal(ada_map_name("cuMemAlloc_v2"), "muMemAlloc_v2");
    assert_string_equal(ada_map_name("cublas_v2.h"), "mublas.h");
    static const char *const others[] = {
        "",
        "!",
        "~",
        "cuda",
        "cudaMallo",
        "cudaMallocs",
        "CUDA_VERSION",
        "nvmlInit",
        "cudaDeviceId",
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        assert_null(ada_map_name(others[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_is_found),
        cmocka_unit_test(no_musa_name_is_a_cuda_name),
        cmocka_unit_test(only_renames_are_mapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
