// Presents the simulated card to torch as its PrivateUse1 backend.
//
// It is compiled on the user's machine, against their torch. Parsing torch's headers is most of
// that time, so the parts are headers of this one unit, and none includes ATen.h or Python.h.
#include "autocast.hpp"
#include "faults.hpp"
#include "guard.hpp"
#include "hooks.hpp"
#include "kernels.hpp"
#include "layouts.hpp"
#include "profiler.hpp"
#include "relabel.hpp"
#include "trace.hpp"

#include <ATen/Context.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/RefcountedDeleter.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <thread>

namespace sim {
namespace {

// Registrations last as long as their library, so it is never destroyed.
torch::Library &aten_library() {
    static auto *library =
        new torch::Library(torch::Library::IMPL, "aten", std::nullopt, __FILE__, __LINE__);
    return *library;
}

template <c10::KernelFunction::BoxedKernelFunction *kernel>
void register_boxed(const std::string &name, c10::DispatchKey key) {
    aten_library().impl(name.c_str(),
                        torch::dispatch(key, torch::CppFunction::makeFromBoxedFunction<kernel>()));
}

// Gives the operator `name`, such as "add.out", one of the boxed handlers.
void bind_handler(const std::string &name, const std::string &handler) {
    constexpr auto autocast_key = c10::DispatchKey::AutocastPrivateUse1;
    if (handler == "relabel") {
        register_boxed<relabel>(name, dispatch_key);
    } else if (handler == "waits") {
        register_boxed<waits>(name, dispatch_key);
    } else if (handler == "waits_on_bool") {
        register_boxed<waits_on_bool>(name, dispatch_key);
    } else if (handler == "waits_and_lacks_double") {
        register_boxed<waits_and_lacks_double>(name, dispatch_key);
    } else if (handler == "check_and_compose") {
        register_boxed<check_and_compose>(name, dispatch_key);
    } else if (handler == "pass_through") {
        register_boxed<pass_through>(name, dispatch_key);
    } else if (handler == "grow_and_pass_through") {
        register_boxed<grow_and_pass_through>(name, dispatch_key);
    } else if (handler == "lower_precision") {
        register_boxed<autocast<Policy::lower_precision>>(name, autocast_key);
    } else if (handler == "fp32") {
        register_boxed<autocast<Policy::fp32>>(name, autocast_key);
    } else if (handler == "fp32_result") {
        register_boxed<autocast<Policy::fp32_result>>(name, autocast_key);
    } else {
        TORCH_CHECK(handler == "promote", "unknown handler ", handler);
        register_boxed<autocast<Policy::promote>>(name, autocast_key);
    }
}

// Binds each ATen operator that has a CPU kernel, unless it is bound or `absent`. This is not a
// backend fallback, which would also run third parties' CPU-only operators and hide that they lack
// a port.
void bind_cpu_kernels(const std::vector<std::string> &absent) {
    auto &dispatcher = c10::Dispatcher::singleton();
    for (const auto &name : dispatcher.getRegistrationsForDispatchKey(c10::DispatchKey::CPU)) {
        const auto op = dispatcher.findSchema(name);
        if (!op || name.getNamespace() != "aten" || op->hasKernelForDispatchKey(dispatch_key)) {
            continue;
        }
        const auto &schema = op->schema();
        if (std::find(absent.begin(), absent.end(), c10::toString(name)) != absent.end()) {
            continue;
        }
        // torch's own kernel for these allocates on the device and calls the out= variant.
        if (!schema.is_mutable() &&
            op->hasKernelForDispatchKey(c10::DispatchKey::CompositeExplicitAutogradNonFunctional)) {
            continue;
        }
        const bool is_view =
            !schema.is_mutable() && !schema.returns().empty() && schema.returns()[0].alias_info();
        bind_handler(c10::toString(name), is_view ? "pass_through" : "relabel");
    }
}

// The same for sparse or nested tensors. `chosen` are the only operators that are bound, or with
// `all_but` the only ones that are not.
template <c10::DispatchKey host, c10::DispatchKey card>
void bind_layout(const std::vector<std::string> &chosen, bool all_but) {
    auto &dispatcher = c10::Dispatcher::singleton();
    for (const auto &name : dispatcher.getRegistrationsForDispatchKey(host)) {
        const auto op = dispatcher.findSchema(name);
        const bool is_chosen = std::ranges::find(chosen, c10::toString(name)) != chosen.end();
        if (!op || name.getNamespace() != "aten" || is_chosen == all_but) {
            continue;
        }
        if (suits_any_device(op->schema())) {
            register_boxed<pass_layout_through<host>>(c10::toString(name), card);
        } else {
            register_boxed<relabel_layout<host>>(c10::toString(name), card);
        }
    }
}

// An empty tensor that keeps the memory of `storage` from being reused, and lets `storage` itself
// go.
at::Tensor keeper_of(const c10::Storage &storage) {
    return at::detail::make_tensor<c10::TensorImpl>(
        c10::newStorageImplFromRefcountedDataPtr(storage), c10::DispatchKeySet(dispatch_key),
        c10::scalarTypeToTypeMeta(at::kByte));
}

// Keeps `held` for as long as `storage` has its memory, which it must not own.
void hold_with(const c10::Storage &storage, const at::Tensor &held) {
    const auto let_go = [](void *context) { delete static_cast<at::Tensor *>(context); };
    storage.set_data_ptr_noswap(
        {storage.mutable_data(), new at::Tensor(held), let_go, storage.device()});
}

// Returns once every device's autograd thread has finished with its earlier work.
//
// Such a thread drops its last references after backward() has returned. If one is to a Python
// object and the interpreter is shutting down by then, the process aborts. So a last backward pass
// goes through each queue, from a new thread, whose state holds nothing of Python's.
void drain_autograd() {
    std::thread([] {
        try {
            for (c10::DeviceIndex index = 0; index < device_count(); index++) {
                const auto leaf = at::empty({0}, device_at(index)).requires_grad_();
                leaf.view({0}).backward(leaf.detach());
            }
        } catch (const c10::Error &) { // NOLINT(bugprone-empty-catch)
            // The engine started before this backend did, so it has no threads for it.
        }
    }).join();
}

// For commands that are written in Python: twins that keep no device memory alive.
std::vector<at::Tensor> host_views(const std::vector<at::Tensor> &tensors) {
    const c10::InferenceMode anywhere(false);
    Twins twins;
    std::vector<at::Tensor> views;
    views.reserve(tensors.size());
    for (const auto &tensor : tensors) {
        views.push_back(twins.to_host(tensor));
    }
    return views;
}

void use_plain_allocator() {
    static auto *allocator = new PlainAllocator(device_allocator());
    c10::SetAllocator(device_type, allocator);
}

} // namespace
} // namespace sim

TORCH_LIBRARY(_musa_sim, library) {
    c10::impl::DeviceGuardImplRegistrar(sim::device_type, new sim::Guard);
    c10::SetAllocator(sim::device_type, &sim::device_allocator());
    at::setHostAllocator(sim::device_type, &sim::pinned_allocator());
    at::RegisterPrivateUse1HooksInterface(new sim::Hooks);
    torch::profiler::impl::registerPrivateUse1Methods(new sim::Profiler);
    sim::register_tracer();

    library.def("bind", sim::bind_handler);
    library.def("bind_cpu_kernels", sim::bind_cpu_kernels);
    using Key = c10::DispatchKey;
    library.def("bind_coo", sim::bind_layout<Key::SparseCPU, Key::SparsePrivateUse1>);
    library.def("bind_compressed", sim::bind_layout<Key::SparseCsrCPU, Key::SparseCsrPrivateUse1>);
    library.def("bind_nested",
                sim::bind_layout<Key::NestedTensorCPU, Key::NestedTensorPrivateUse1>);
    library.def("keeper_of", sim::keeper_of);
    library.def("hold_with", sim::hold_with);
    library.def("start", [] { at::globalContext().lazyInitDevice(sim::device_type); });
    library.def("device_of_pointer", [](int64_t address) {
        return sim::Hooks().getDeviceFromPtr(reinterpret_cast<void *>(address));
    });
    library.def("add_dtype_fault", sim::add_dtype_fault);
    library.def("drain_autograd", sim::drain_autograd);
    library.def("use_plain_allocator", sim::use_plain_allocator);
    library.def("host_views", sim::host_views);
    library.def("touch", [](const at::Tensor &view, bool writes, bool partly) {
        sim::touch(view, writes, partly);
    });
    library.def("exchange_sync_debug_mode",
                [](int64_t mode) { return sim::sync_debug_mode.exchange(mode); });
    library.def("allow_capture", [](const at::Generator &generator) {
        at::check_generator<sim::Generator>(generator)->may_be_captured = true;
    });
    library.def("default_generator", [](int64_t index) {
        return sim::default_generator(static_cast<c10::DeviceIndex>(index));
    });
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty.memory_format", sim::empty);
    library.impl("empty_strided", sim::empty_strided);
    library.impl("copy_", sim::copy);
    library.impl("record_stream", sim::record_stream);
    library.impl("_has_compatible_shallow_copy_type", sim::can_swap_data);
}

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
    library.impl("_has_compatible_shallow_copy_type", sim::can_swap_data);
}

TORCH_LIBRARY_IMPL(_, QuantizedPrivateUse1, library) {
    library.fallback(torch::CppFunction::makeFromBoxedFunction<sim::refuse_quantized>());
}

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, library) {
    library.fallback(torch::CppFunction::makeFallthrough());
}

// Lets an operator with no derivative reach its kernel. torch 2.9 leaves this to the backend.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) {
    if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(
            c10::DispatchKey::AutogradPrivateUse1)) {
        library.fallback(torch::autograd::basicAutogradNotImplementedFallback());
    }
}
