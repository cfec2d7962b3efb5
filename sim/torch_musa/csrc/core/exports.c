/* What extensions call. torch_musa's C++ classes are all inline, so this is only what they need,
 * and the function of the stable ABI. */
#include "exports.h"

__attribute__((visibility("default"))) int32_t aoti_torch_get_current_musa_stream(int32_t device,
                                                                                  void **stream) {
    int count = 0;
    int index = device;
    if (musaGetDeviceCount(&count) || index >= count || (index < 0 && musaGetDevice(&index))) {
        return 1;
    }
    *stream = ada_core_current_stream(index);
    return 0;
}

musaError_t ada_sim_pool_begin(int device, ada_core_pool_id id,
                               bool (*wants)(musaStream_t stream, void *context), void *context) {
    return ada_core_pool_begin(device, id, wants, context);
}

musaError_t ada_sim_pool_end(int device, ada_core_pool_id id) {
    return ada_core_pool_end(device, id);
}

musaError_t ada_sim_pool_release(int device, ada_core_pool_id id) {
    return ada_core_pool_release(device, id);
}
