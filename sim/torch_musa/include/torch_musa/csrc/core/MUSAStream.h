// The work is done by the backend that torch_musa has registered. A stream's id is its handle.
#pragma once

#include <torch_musa/csrc/aten/utils/Utils.h>
#include <torch_musa/csrc/core/MUSAFunctions.h>

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

namespace c10::musa {

using at::musa::kMUSA;

class MUSAStream {
public:
    explicit MUSAStream(Stream plain) : plain_(plain) {
        TORCH_CHECK(plain.device_type() == kMUSA, "expected a MUSA stream, but got ", plain);
    }
    Stream unwrap() const {
        return plain_;
    }
    musaStream_t stream() const {
        return reinterpret_cast<musaStream_t>(id());
    }
    operator Stream() const {
        return unwrap();
    }
    operator musaStream_t() const {
        return stream();
    }
    bool operator==(const MUSAStream &other) const noexcept {
        return plain_ == other.plain_;
    }
    bool operator!=(const MUSAStream &other) const noexcept {
        return plain_ != other.plain_;
    }
    StreamId id() const {
        return plain_.id();
    }
    Device device() const {
        return plain_.device();
    }
    DeviceIndex device_index() const {
        return plain_.device_index();
    }
    bool query() const {
        return plain_.query();
    }
    void synchronize() const {
        plain_.synchronize();
    }

private:
    Stream plain_;
};

inline MUSAStream getCurrentMUSAStream(DeviceIndex device = -1) {
    return MUSAStream(impl::getDeviceGuardImpl(kMUSA)->getStream({kMUSA, device}));
}

inline MUSAStream getDefaultMUSAStream(DeviceIndex device = -1) {
    return MUSAStream(impl::getDeviceGuardImpl(kMUSA)->getDefaultStream({kMUSA, device}));
}

inline MUSAStream getStreamFromPool(bool urgent = false, DeviceIndex device = -1) {
    return MUSAStream(
        impl::getDeviceGuardImpl(kMUSA)->getStreamFromGlobalPool({kMUSA, device}, urgent));
}

inline MUSAStream getStreamFromExternal(musaStream_t handle, DeviceIndex device) {
    return MUSAStream(Stream(Stream::UNSAFE, {kMUSA, device}, reinterpret_cast<StreamId>(handle)));
}

inline void setCurrentMUSAStream(MUSAStream stream) {
    impl::getDeviceGuardImpl(kMUSA)->exchangeStream(stream);
}

} // namespace c10::musa
