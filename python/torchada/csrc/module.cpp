// The Python face of the bundled operators. The other sources here register themselves with torch.
#include "pools.h"

#define TORCHADA_TEXT(tokens) #tokens
#define TORCHADA_EXPANDED_TEXT(macro) TORCHADA_TEXT(macro)

namespace {

PyObject *is_loaded(PyObject *, PyObject *) {
    Py_RETURN_TRUE;
}

PyObject *get_version(PyObject *, PyObject *) {
    return PyUnicode_FromString(TORCHADA_EXPANDED_TEXT(TORCHADA_VERSION));
}

PyMethodDef methods[] = {
    {"is_loaded", is_loaded, METH_NOARGS, nullptr},
    {"get_version", get_version, METH_NOARGS, nullptr},
    {"_cuda_beginAllocateCurrentThreadToPool", torchada::pools::begin_for_this_thread, METH_VARARGS,
     nullptr},
    {"_cuda_endAllocateToPool", torchada::pools::end, METH_VARARGS, nullptr},
    {"_cuda_releasePool", torchada::pools::release, METH_VARARGS, nullptr},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "torchada_cpp_ops", nullptr, 0, methods};

} // namespace

PyMODINIT_FUNC PyInit_torchada_cpp_ops() {
    return PyModuleDef_Init(&definition);
}
