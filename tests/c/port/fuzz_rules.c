/* Any bytes, as a rule file; its rules are then tried on its own text, where they all match. */
#include "fuzzing.h"
#include "port/state.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "";
    /* Under the sanitizers, copying a new porter is much quicker than making one. */
    static ada_porter *fresh;
    fresh = fresh ? fresh : ada_porter_new();
    ada_porter *porter = malloc(sizeof *porter);
    REQUIRE(fresh && porter);
    *porter = *fresh;
    ada_rule_error error = {0};
    ada_status status = ada_porter_add_rules(porter, text, size, &error);
    REQUIRE(status == ADA_OK ||
            (status == ADA_BAD_RULE && error.reason && error.line && error.line <= size));
    ada_result_free(port_keeping_lines(porter, text, size));
    ada_porter_free(porter);
    return 0;
}
