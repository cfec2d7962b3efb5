/* Starts torch_musa's backend in a program that has libtorch and no Python to import it. This comes
 * after the source's last line, and only if that has read torch's headers. */
#if defined(C10_API) && !defined(TORCHADA_CUDA_TORCH_BACKEND_H)
#define TORCHADA_CUDA_TORCH_BACKEND_H

#include <c10/core/impl/DeviceGuardImplInterface.h>

/* torch_musa's library registers its device as it loads, and leaves the name to Python. */
static inline bool torchada_start_backend() {
    const bool is_loaded = c10::impl::hasDeviceGuardImpl(c10::DeviceType::PrivateUse1);
    if (is_loaded && !c10::is_privateuse1_backend_registered()) {
        c10::register_privateuse1_backend("musa");
    }
    return is_loaded;
}

/* NOLINTNEXTLINE(bugprone-throwing-static-initialization): it registers only a name that is free */
static const bool torchada_backend_is_started __attribute__((unused)) = torchada_start_backend();

/* Without the backend it would be 0, and the program would go on with the CPU. */
static inline int torchada_device_count() {
    TORCH_CHECK(
        torchada_start_backend(),
        "torchada: torch_musa's backend is not loaded, so this program cannot use the card. "
        "Link it under `torchada run`, or import torch_musa first. The simulated card "
        "serves torch only in Python. [no-backend]");
    return c10::impl::getDeviceGuardImpl(c10::DeviceType::PrivateUse1)->deviceCount();
}

#endif
