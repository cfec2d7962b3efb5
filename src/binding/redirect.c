/* The device redirect. The GIL keeps its callers apart. */
#include "binding/binding.h"

#include "redirect/device.h"

static PyObject *none_or_error(const char *cause) {
    if (cause) {
        return PyErr_Format(PyExc_RuntimeError, "cannot redirect device strings: %s", cause);
    }
    Py_RETURN_NONE;
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *library = NULL;
    unsigned char from = 0;
    unsigned char to = 0;
    if (!PyArg_ParseTuple(args, "sbb", &library, &from, &to)) {
        return NULL;
    }
    return none_or_error(ada_redirect_install(library, (int8_t)from, (int8_t)to));
}

static PyObject *rescan(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return none_or_error(ada_redirect_rescan());
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return none_or_error(ada_redirect_undo());
}

static PyObject *slots(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyLong_FromSize_t(ada_redirect_slots());
}

PyMethodDef ada_py_redirect_methods[] = {
    {"redirect_install", install, METH_VARARGS, NULL},
    {"redirect_rescan", rescan, METH_NOARGS, NULL},
    {"redirect_undo", undo, METH_NOARGS, NULL},
    {"redirect_slots", slots, METH_NOARGS, NULL},
    {0},
};
