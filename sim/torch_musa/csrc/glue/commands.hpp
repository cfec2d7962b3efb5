// Puts torch's work on the runtime's one command path.
#pragma once

#include "device.hpp"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <sim/command.h>

#include <algorithm>
#include <exception>
#include <functional>

namespace sim {

// Runs `work` as a command of the device's stream, and passes on what it throws. A capture refuses
// it, as it cannot be run again.
template <typename Work>
void run_now(c10::Device device, ada_sim_command_kind kind, const char *name, const Work &work) {
    struct Call {
        const Work &work;
        std::exception_ptr thrown;
    } call{work, nullptr};
    const auto run = [](void *self) {
        auto &own = *static_cast<Call *>(self);
        try {
            own.work();
        } catch (...) {
            own.thrown = std::current_exception();
        }
        return musaSuccess;
    };
    const ada_sim_command command{kind, ADA_SIM_UNCAPTURABLE, name, run, nullptr, &call};
    const c10::DeviceGuard guard(device);
    ada_core_history_hold(true);
    const musaError_t error = ada_sim_command_submit(current_stream(device), &command);
    ada_core_history_hold(false);
    if (call.thrown) {
        std::rethrow_exception(call.thrown);
    }
    check(error);
}

// The same for work that owns all it needs, so that a capture can keep it. It then runs on
// whichever thread replays, and so under none of that thread's modes. `name` is never freed.
inline void submit(c10::Device device, ada_sim_command_kind kind, const char *name,
                   std::function<void()> work) {
    using Work = std::function<void()>;
    const auto run = [](void *self) {
        const c10::impl::ForceDispatchKeyGuard plain(
            c10::DispatchKeySet(c10::DispatchKey::BackendSelect),
            c10::default_excluded_set | c10::autograd_dispatch_keyset_with_ADInplaceOrView);
        try {
            (*static_cast<Work *>(self))();
            return musaSuccess;
        } catch (const c10::Error &error) {
            return ada_sim_command_fail(error.what_without_backtrace());
        } catch (const std::exception &error) {
            return ada_sim_command_fail(error.what());
        }
    };
    const auto release = [](void *self) { delete static_cast<Work *>(self); };
    const c10::DeviceGuard guard(device);
    const ada_sim_command command{kind, 0, name, run, release, new Work(std::move(work))};
    check(ada_sim_command_submit(current_stream(device), &command));
}

inline void touch_bytes(const void *start, size_t size, bool writes) {
    ada_sim_access access{};
    access.start = start;
    access.run = size;
    access.writes = writes;
    check(ada_sim_command_access(&access));
}

// Says that the running command uses a CPU tensor's elements, be they a twin's or pinned.
inline void touch(const at::Tensor &tensor, bool writes, bool partly = false) {
    if (!ada_sim_accesses_matter() || !tensor.has_storage() || !tensor.storage().data() ||
        tensor.numel() == 0) {
        return;
    }
    c10::SmallVector<std::pair<size_t, size_t>, 6> strides_and_counts;
    for (int64_t dim = 0; dim < tensor.dim(); dim++) {
        if (tensor.size(dim) > 1 && tensor.stride(dim) > 0) {
            strides_and_counts.emplace_back(tensor.stride(dim) * tensor.itemsize(),
                                            tensor.size(dim));
        }
    }
    std::sort(strides_and_counts.begin(), strides_and_counts.end());
    ada_sim_access access{};
    access.start = tensor.const_data_ptr();
    access.run = tensor.itemsize();
    access.writes = writes;
    access.partly = partly;
    for (const auto &[stride, count] : strides_and_counts) {
        const bool full = access.dimensions == ADA_SIM_ACCESS_DIMENSIONS;
        if (full || (access.dimensions == 0 && stride <= access.run)) {
            access.run += stride * (count - 1);
            access.partly |= full;
        } else {
            access.strides[access.dimensions] = stride;
            access.counts[access.dimensions++] = count;
        }
    }
    check(ada_sim_command_access(&access));
}

} // namespace sim
