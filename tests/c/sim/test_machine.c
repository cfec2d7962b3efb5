#include "runtime.h"
#include "testing.h"

#include <string.h>

static void visible_devices_are_read_as_cuda_reads_them(void **state) {
    (void)state;
    const struct {
        const char *list;
        int count;
    } cases[] = {{NULL, 4},  {"", 0},      {"3", 1},     {"2, 0", 2}, {"-1", 0},
                 {"1,1", 0}, {"0,9,1", 1}, {"0,x,1", 1}, {"0,1,", 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(ada_sim_machine_parse("4", NULL, cases[i].list).device_count,
                         cases[i].count);
    }
}

static void sizes_take_a_unit(void **state) {
    (void)state;
    assert_int_equal(ada_sim_machine_parse(NULL, "512M", NULL).capacity, (size_t)512 << 20U);
    assert_int_equal(ada_sim_machine_parse(NULL, "3 gib", NULL).capacity, (size_t)3 << 30U);
    assert_int_equal(ada_sim_machine_parse("", "", NULL).capacity, (size_t)8 << 30U);
}

static void junk_is_a_fault_that_names_its_variable(void **state) {
    (void)state;
    const char *const junk[] = {"x", "-1", "1.5G", "17", "2Q", "0G", "99999999999T", "\xff"};
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
        ada_sim_machine machine = ada_sim_machine_parse(junk[i], NULL, NULL);
        assert_non_null(strstr(machine.fault, "TORCHADA_SIM_DEVICES"));
        machine = ada_sim_machine_parse(NULL, junk[i], NULL);
        assert_non_null(strstr(machine.fault, "TORCHADA_SIM_MEMORY"));
        assert_int_equal(machine.device_count, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visible_devices_are_read_as_cuda_reads_them),
        cmocka_unit_test(sizes_take_a_unit),
        cmocka_unit_test(junk_is_a_fault_that_names_its_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
