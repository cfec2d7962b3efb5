// CUDA's private memory-pool functions, over torch_musa's allocator. Each takes (device, pool).
#pragma once

#include <Python.h>

namespace torchada::pools {

PyObject *begin_for_this_thread(PyObject *module, PyObject *args);
PyObject *end(PyObject *module, PyObject *args);
PyObject *release(PyObject *module, PyObject *args);

} // namespace torchada::pools
