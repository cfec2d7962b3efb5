/* The name table, for ctypes and cudart(). */
#include "binding/binding.h"

#include "torchada.h"

static PyObject *map_name(PyObject *module, PyObject *name) {
    (void)module;
    if (!PyUnicode_Check(name)) {
        return PyErr_Format(PyExc_TypeError, "a name is a str, not %s", Py_TYPE(name)->tp_name);
    }
    const char *text = PyUnicode_IS_ASCII(name) ? PyUnicode_DATA(name) : "";
    bool whole = (Py_ssize_t)strlen(text) == PyUnicode_GET_LENGTH(name);
    return Py_BuildValue("z", whole ? ada_map_name(text) : NULL);
}

PyMethodDef ada_py_names_methods[] = {
    {"map_name", map_name, METH_O, NULL},
    {0},
};
