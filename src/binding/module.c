/* torchada._C: the core, as Python sees it. */
#include "binding/binding.h"

static PyMethodDef *const parts[] = {
    ada_py_audience_methods, ada_py_graph_methods,    ada_py_moe_methods,    ada_py_names_methods,
    ada_py_port_methods,     ada_py_redirect_methods, ada_py_tensor_methods,
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "torchada._C",
    .m_doc = "The C core of torchada.",
    .m_size = -1,
};

PyMODINIT_FUNC PyInit__C(void) { // NOLINT(bugprone-reserved-identifier): CPython picks the name
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", ADA_VERSION) < 0) {
        Py_CLEAR(module);
    }
    for (size_t i = 0; module && i < sizeof parts / sizeof *parts; i++) {
        if (PyModule_AddFunctions(module, parts[i]) < 0) {
            Py_CLEAR(module);
        }
    }
    return module;
}
