// Gives torch.profiler a row for each command. Kineto takes plug-ins for this device from
// torch 2.13.
#pragma once

#if __has_include(<torch/csrc/profiler/standalone/privateuse1_profiler.h>)

#include "device.hpp"

#define USE_KINETO
#define FMT_HEADER_ONLY
#include <libkineto.h>
#include <output_base.h>
#include <sim/command.h>
#include <torch/csrc/profiler/standalone/privateuse1_profiler.h>

#include <mutex>
#include <set>

namespace sim {

class TraceSession final : public libkineto::IActivityProfilerSession {
public:
    ~TraceSession() override {
        stop();
    }
    void start() override {
        const std::lock_guard lock(mutex);
        active = this;
        ada_sim_trace(note);
    }
    void stop() override {
        const std::lock_guard lock(mutex);
        if (active == this) {
            active = nullptr;
            ada_sim_trace(nullptr);
        }
    }
    void pushCorrelationId(uint64_t id) override {
        operators.push_back(id);
    }
    void popCorrelationId() override {
        if (!operators.empty()) {
            operators.pop_back();
        }
    }

    void processTrace(libkineto::ActivityLogger &logger) override {
        for (const auto &activity : buffer_->activities) {
            activity->log(logger);
        }
    }
    void processTrace(libkineto::ActivityLogger &logger, libkineto::getLinkedActivityCallback find,
                      int64_t /*start*/, int64_t /*end*/) override {
        for (size_t i = 0; i < callers_.size(); i++) {
            buffer_->activities[i]->linked = callers_[i] ? find(callers_[i]) : nullptr;
        }
        processTrace(logger);
    }
    std::vector<libkineto::ResourceInfo> getResourceInfos() override {
        std::vector<libkineto::ResourceInfo> found;
        found.reserve(streams_.size());
        for (const auto &[device, stream] : streams_) {
            found.push_back({.id = stream,
                             .sortIndex = stream,
                             .deviceId = device,
                             .name = c10::str("stream ", stream)});
        }
        return found;
    }
    std::unique_ptr<libkineto::CpuTraceBuffer> getTraceBuffer() override {
        return std::move(buffer_);
    }
    std::unique_ptr<libkineto::DeviceInfo> getDeviceInfo() override {
        return nullptr;
    }
    std::vector<std::string> errors() override {
        return {};
    }

private:
    static libkineto::ActivityType type_of(ada_sim_command_kind kind) {
        switch (kind) {
        case ADA_SIM_COPY:
            return libkineto::ActivityType::GPU_MEMCPY;
        case ADA_SIM_FILL:
            return libkineto::ActivityType::GPU_MEMSET;
        default:
            return libkineto::ActivityType::CONCURRENT_KERNEL;
        }
    }

    static void note(const ada_sim_trace_entry *entry) {
        const std::lock_guard lock(mutex);
        if (!active || entry->kind == ADA_SIM_ORDER) {
            return;
        }
        // An operator's own name is that of its row on the host.
        const std::string name = entry->name;
        auto &buffer = *active->buffer_;
        buffer.emplace_activity(buffer.span, type_of(entry->kind),
                                name.starts_with("aten::") ? "sim::" + name.substr(6) : name);
        auto &activity = *buffer.activities.back();
        activity.id = ++last_id;
        activity.startTime = entry->start;
        activity.endTime = entry->end;
        activity.device = entry->device;
        activity.resource = static_cast<int32_t>(entry->stream);
        activity.addMetadata("device", entry->device);
        activity.addMetadata("stream", entry->stream);
        active->callers_.push_back(operators.empty() ? 0 : static_cast<int32_t>(operators.back()));
        active->streams_.emplace(entry->device, entry->stream);
    }

    inline static std::mutex mutex;
    inline static TraceSession *active = nullptr;
    inline static int32_t last_id = 0;
    inline static thread_local std::vector<uint64_t> operators; // that this thread is inside

    std::unique_ptr<libkineto::CpuTraceBuffer> buffer_ =
        std::make_unique<libkineto::CpuTraceBuffer>();
    std::vector<int32_t> callers_; // of each activity
    std::set<std::pair<int, unsigned>> streams_;
};

class Tracer final : public libkineto::IActivityProfiler {
public:
    using Types = std::set<libkineto::ActivityType>;
    using Session = std::unique_ptr<libkineto::IActivityProfilerSession>;

    const std::string &name() const override {
        return name_;
    }
    const Types &availableActivities() const override {
        return types_;
    }
    Session configure(const Types &wanted, const libkineto::Config & /*config*/) override {
        const bool kernels = wanted.contains(libkineto::ActivityType::CONCURRENT_KERNEL);
        return kernels ? std::make_unique<TraceSession>() : nullptr;
    }
    Session configure(int64_t /*start*/, int64_t /*duration*/, const Types &wanted,
                      const libkineto::Config &config) override {
        return configure(wanted, config);
    }

private:
    std::string name_ = "simulated MUSA";
    Types types_{libkineto::ActivityType::CONCURRENT_KERNEL, libkineto::ActivityType::GPU_MEMCPY,
                 libkineto::ActivityType::GPU_MEMSET};
};

inline void register_tracer() {
    const torch::profiler::impl::RegisterPrivateUse1Profiler<Tracer> registered;
}

} // namespace sim

#else

namespace sim {
inline void register_tracer() {}
} // namespace sim

#endif
