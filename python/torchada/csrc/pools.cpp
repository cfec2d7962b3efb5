#include "pools.h"

#include <torch_musa/csrc/core/MUSACachingAllocator.h>

#include <thread>

namespace torchada::pools {
namespace {

namespace allocator = c10::musa::MUSACachingAllocator;

// The holder of the allocator's lock may be waiting for the GIL.
class WithoutGil {
public:
    ~WithoutGil() {
        PyEval_RestoreThread(thread_);
    }

private:
    PyThreadState *thread_ = PyEval_SaveThread();
};

template <typename Action> PyObject *call(PyObject *args, const Action &action) {
    int device = 0;
    unsigned long long first = 0;
    unsigned long long second = 0;
    if (!PyArg_ParseTuple(args, "i(KK)", &device, &first, &second)) {
        return nullptr;
    }
    int count = 0;
    if (musaGetDeviceCount(&count) != musaSuccess || device < 0 || device >= count) {
        return PyErr_Format(PyExc_RuntimeError, "Invalid device argument %d", device);
    }
    try {
        const WithoutGil released;
        action(static_cast<c10::DeviceIndex>(device), c10::musa::MempoolId_t(first, second));
    } catch (const c10::Error &error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what_without_backtrace());
    } catch (const std::exception &error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
    }
    Py_RETURN_NONE;
}

} // namespace

PyObject *begin_for_this_thread(PyObject * /*module*/, PyObject *args) {
    return call(args, [](auto device, auto pool) {
        allocator::beginAllocateToPool(device, pool,
                                       [caller = std::this_thread::get_id()](musaStream_t) {
                                           return std::this_thread::get_id() == caller;
                                       });
    });
}

PyObject *end(PyObject * /*module*/, PyObject *args) {
    return call(args, [](auto device, auto pool) { allocator::endAllocateToPool(device, pool); });
}

PyObject *release(PyObject * /*module*/, PyObject *args) {
    return call(args, [](auto device, auto pool) { allocator::releasePool(device, pool); });
}

} // namespace torchada::pools
