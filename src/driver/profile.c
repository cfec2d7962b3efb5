#include "driver/profile.h"

#include <stdlib.h>

static bool names_own_numbers(const ada_request *request) {
    bool all = request->architectures.length != 0;
    ADA_EACH_ITEM(const int, each, request->architectures) {
        all = all && ada_is_own_arch(*each);
    }
    return all;
}

bool ada_profile_is_for_musa(const ada_request *request) {
    return request->musa_numbers || ada_words_have(&request->targets, "mp_") ||
           names_own_numbers(request);
}

/* The newest of NVIDIA's architectures among the options that a card of this capability runs; or 0.
 */
static int newest_that_runs(const ada_request *request, int capability) {
    int newest = request->names_native ? capability : 0;
    ADA_EACH_ITEM(const int, each, request->architectures) {
        if (!ada_is_own_arch(*each) && *each <= capability && *each > newest) {
            newest = *each;
        }
    }
    return newest;
}

/* The oldest of NVIDIA's architectures among the options that is newer than `bound`; or 0. */
static int oldest_above(const ada_request *request, int bound) {
    int oldest = 0;
    ADA_EACH_ITEM(const int, each, request->architectures) {
        if (!ada_is_own_arch(*each) && *each > bound && (!oldest || *each < oldest)) {
            oldest = *each;
        }
    }
    return oldest;
}

int ada_profile_choose(ada_port_mode *self, const ada_request *request) {
    *self = (ada_port_mode){.has_prelude = true,
                            .relocatable = request->relocatable_kernels,
                            .per_thread = request->per_thread};
    ada_numbers *numbers = &self->numbers;
    const char *fault = ada_numbers_choose(numbers, ada_profile_is_for_musa(request) ||
                                                        ada_numbers_are_set_to_musa());
    if (names_own_numbers(request)) {
        numbers->arch = ADA_ARCH_OWN;
    }
    for (size_t row = 0; row < ADA_POSE_COUNT; row++) {
        numbers->older_arch[row] = newest_that_runs(request, ada_numbers_capability(numbers, row));
    }
    return fault ? ada_error(ADA_EXIT_USAGE, "usage", "%s", fault) : 0;
}

static size_t row_of(const char *target) {
    const long own = strtol(target + strcspn(target, "0123456789"), NULL, 10);
    size_t row = 0;
    for (; row + 1 < ADA_POSE_COUNT; row++) {
        const ada_number first = ada_identity_first_card(row);
        if (own >= (first.major * 10) + first.minor) {
            break;
        }
    }
    return row;
}

int ada_profile_capability(const ada_numbers *self, const ada_words *targets) {
    size_t oldest = 0;
    ADA_EACH_WORD(target, targets) {
        oldest = row_of(*target) > oldest ? row_of(*target) : oldest;
    }
    return ada_numbers_capability(self, oldest);
}

void ada_profile_fit(ada_numbers *self, const ada_request *request, const ada_words *targets) {
    const int posed = ada_profile_capability(self, targets);
    const int asked = oldest_above(request, posed);
    if (asked && !newest_that_runs(request, posed)) {
        self->too_new.asked = asked;
        self->too_new.posed = posed;
    }
}

/* What the options name, and what is compiled for each target, in rising order. */
void ada_profile_add_arch_list(const ada_numbers *self, const ada_request *request,
                               const ada_words *targets, ada_words *command) {
    ada_buffer list = {0};
    for (int last = 0, next = 1; next; last = next) {
        next = oldest_above(request, last);
        ADA_EACH_WORD(target, targets) {
            const int compiled = ada_numbers_arch(self, row_of(*target));
            next = compiled > last && (!next || compiled < next) ? compiled : next;
        }
        if (next) {
            ada_buffer_format(&list, "%s%d", last ? "," : "", next);
        }
    }
    ada_words_format(command, "-D__CUDA_ARCH_LIST__=%s", list.length ? list.data : "");
    command->list.failed = command->list.failed || list.failed;
    ada_buffer_free(&list);
}
