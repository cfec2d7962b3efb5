// Gives the profiler device times, from a pair of events around each operator.
#pragma once

#include "device.hpp"

#include <c10/core/DeviceGuard.h>
#include <c10/util/ApproximateClock.h>
#include <torch/csrc/profiler/stubs/base.h>

namespace sim {

struct Profiler final : torch::profiler::impl::ProfilerStubs {
    using Event = torch::profiler::impl::ProfilerVoidEventStub;

    bool enabled() const override {
        return true;
    }
    void record(c10::DeviceIndex *index, Event *event, int64_t *cpu_ns) const override {
        const auto current = current_device().index();
        musaEvent_t handle = nullptr;
        check(musaEventCreate(&handle));
        *event = std::shared_ptr<MUevent_st>(handle, musaEventDestroy);
        check(musaEventRecord(handle, ada_core_current_stream(current)));
        if (index) {
            *index = current;
        }
        if (cpu_ns) {
            *cpu_ns = c10::getTime();
        }
    }
    // In microseconds. An operator that ends on another device than it began on has no time.
    float elapsed(const Event *start, const Event *end) const override {
        float milliseconds = 0;
        if (musaEventElapsedTime(&milliseconds, static_cast<musaEvent_t>(start->get()),
                                 static_cast<musaEvent_t>(end->get())) != musaSuccess) {
            musaGetLastError();
        }
        return milliseconds * 1000;
    }
    void onEachDevice(std::function<void(int)> action) const override {
        for (int index = 0; index < device_count(); index++) {
            const c10::DeviceGuard guard(device_at(index));
            action(index);
        }
    }
    void synchronize() const override {
        check(musaDeviceSynchronize());
    }
    // These annotate an outside profiler's timeline, and there is none.
    void mark(const char * /*name*/) const override {}
    void rangePush(const char * /*name*/) const override {}
    void rangePop() const override {}
};

} // namespace sim
