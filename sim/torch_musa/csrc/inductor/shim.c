/* libmusa_python, which extensions link. The C++ classes are all inline, so this is only the
 * function that the stable ABI needs. */
#include "../core/core.h"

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
