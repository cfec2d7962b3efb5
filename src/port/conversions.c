#include "port/conversions.h"

unsigned ada_conversions_uses(ada_converted_group group) {
    static const unsigned uses[] = {
        [ADA_CONVERTED_RUNTIME] = ADA_USES_RUNTIME,
        [ADA_CONVERTED_DRIVER] = ADA_USES_DRIVER,
        [ADA_CONVERTED_ENTRY_POINT] = ADA_USES_ENTRY_POINTS | ADA_USES_LOOKUP,
        [ADA_CONVERTED_RTC] = ADA_USES_RTC,
        [ADA_CONVERTED_BLAS] = ADA_USES_BLAS,
        [ADA_CONVERTED_BLAS_CALL] = ADA_USES_BLAS,
    };
    return uses[group];
}

bool ada_conversions_keep(ada_pass *self, const ada_name *name) {
    if (!ada_conversions_have_headers(self)) {
        return false;
    }
    /* Code that was written for MUSA mixes cuBLAS's names with muBLAS's, so they are one type. */
    const ada_converted_group group = ada_converted_group_of(name);
    const bool is_blas = group == ADA_CONVERTED_BLAS || group == ADA_CONVERTED_BLAS_CALL;
    const bool stays = group != ADA_CONVERTED_NOT && (!is_blas || ada_conversions_for_cuda(self));
    self->result->uses |= stays ? ada_conversions_uses(group) : 0;
    return stays;
}

bool ada_conversions_declare(ada_pass *self, const ada_name *name) {
    if (!ada_name_is_of_tensor_maps(name) || !self->mode->has_prelude ||
        !self->mode->numbers.posed_release) {
        return false;
    }
    self->result->uses |= ADA_USES_TENSOR_MAPS;
    return !ada_after(ada_name_cuda(name), "cuTensorMap");
}
