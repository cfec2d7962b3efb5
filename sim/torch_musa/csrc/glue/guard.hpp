// Devices, streams and events. A stream's id is its handle in the runtime.
#pragma once

#include "allocators.hpp"

#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

namespace sim {

inline c10::Stream stream_on(c10::Device device, musaStream_t handle) {
    return c10::Stream(c10::Stream::UNSAFE, device_at(resolve(device.index())),
                       reinterpret_cast<c10::StreamId>(handle));
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override {
        return device_type;
    }
    c10::DeviceIndex deviceCount() const noexcept override {
        return device_count();
    }
    c10::Device getDevice() const override {
        return current_device();
    }
    void setDevice(c10::Device device) const override {
        check(musaSetDevice(device.index()));
    }
    void uncheckedSetDevice(c10::Device device) const noexcept override {
        musaSetDevice(device.index());
    }
    c10::Device exchangeDevice(c10::Device device) const override {
        const auto old = getDevice();
        setDevice(device);
        return old;
    }
    void synchronizeDevice(c10::DeviceIndex index) const override {
        const c10::DeviceGuard guard(device_at(index));
        check(musaDeviceSynchronize());
    }

    c10::Stream getStream(c10::Device device) const override {
        return stream_on(device, ada_core_current_stream(resolve(device.index())));
    }
    c10::Stream getDefaultStream(c10::Device device) const override {
        return stream_on(device, nullptr);
    }
    c10::Stream getNewStream(c10::Device device, int priority) const override {
        const c10::DeviceGuard guard(device);
        musaStream_t handle = nullptr;
        check(ada_core_pool_stream(priority, &handle));
        return stream_on(device, handle);
    }
    c10::Stream getStreamFromGlobalPool(c10::Device device, bool urgent) const override {
        return getNewStream(device, urgent ? -1 : 0);
    }
    c10::Stream exchangeStream(c10::Stream stream) const override {
        const auto old = getStream(stream.device());
        ada_core_set_stream(old.device_index(), handle_of(stream));
        return old;
    }
    // NOLINTNEXTLINE(clang-diagnostic-inconsistent-missing-override): older torch lacks it
    void *getStreamNativeHandle(const c10::Stream stream) const {
        return handle_of(stream);
    }
    bool queryStream(const c10::Stream &stream) const override {
        const c10::DeviceGuard guard(stream.device());
        check(musaStreamQuery(handle_of(stream)));
        return true;
    }
    void synchronizeStream(const c10::Stream &stream) const override {
        const c10::DeviceGuard guard(stream.device());
        check(musaStreamSynchronize(handle_of(stream)));
    }
    void recordDataPtrOnStream(const c10::DataPtr &data, const c10::Stream &stream) const override {
        device_allocator().recordStream(data, stream);
    }

    void record(void **event, const c10::Stream &stream, c10::DeviceIndex /*index*/,
                c10::EventFlag flag) const override {
        const c10::DeviceGuard guard(stream.device());
        auto *handle = static_cast<musaEvent_t>(*event);
        if (!handle) {
            const bool timed = flag == c10::EventFlag::BACKEND_DEFAULT;
            check(musaEventCreateWithFlags(&handle,
                                           timed ? musaEventDefault : musaEventDisableTiming));
            *event = handle;
        }
        check(musaEventRecord(handle, handle_of(stream)));
    }
    void block(void *event, const c10::Stream &stream) const override {
        if (event) {
            const c10::DeviceGuard guard(stream.device());
            check(musaStreamWaitEvent(handle_of(stream), static_cast<musaEvent_t>(event)));
        }
    }
    bool queryEvent(void *event) const override {
        check(event ? musaEventQuery(static_cast<musaEvent_t>(event)) : musaSuccess);
        return true;
    }
    void synchronizeEvent(void *event) const override {
        check(event ? musaEventSynchronize(static_cast<musaEvent_t>(event)) : musaSuccess);
    }
    double elapsedTime(void *start, void *end, c10::DeviceIndex /*index*/) const override {
        float milliseconds = 0;
        check(musaEventElapsedTime(&milliseconds, static_cast<musaEvent_t>(start),
                                   static_cast<musaEvent_t>(end)));
        return milliseconds;
    }
    void destroyEvent(void *event, c10::DeviceIndex /*index*/) const noexcept override {
        if (event) {
            musaEventDestroy(static_cast<musaEvent_t>(event));
        }
    }
};

} // namespace sim
