/* The rules for who is told what. A verdict is a pair of flags and a reason. */
#include "binding/binding.h"

#include "audience/verdict.h"

static PyObject *pair(ada_verdict verdict) {
    return Py_BuildValue("Iz", verdict.flags, verdict.reason);
}

static PyObject *by_name(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    int installed = 0;
    ada_verdict verdict;
    if (!PyArg_ParseTuple(args, "yp", &name, &installed)) {
        return NULL;
    }
    return ada_verdict_by_name(name, installed, &verdict) ? pair(verdict) : Py_NewRef(Py_None);
}

static PyObject *of_source(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *source = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(args, "y#", &source, &length)) {
        return NULL;
    }
    return pair(ada_verdict_of_source(source, (size_t)length));
}

static PyObject *of_package(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    const char *path = NULL;
    return PyArg_ParseTuple(args, "yy", &name, &path) ? pair(ada_verdict_of_package(name, path))
                                                      : NULL;
}

static PyObject *for_module(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned flags = 0;
    const char *source = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(args, "Iy#", &flags, &source, &length)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(ada_verdict_for_module(flags, source, (size_t)length));
}

PyMethodDef ada_py_verdict_methods[] = {
    {"verdict_by_name", by_name, METH_VARARGS, NULL},
    {"verdict_of_source", of_source, METH_VARARGS, NULL},
    {"verdict_of_package", of_package, METH_VARARGS, NULL},
    {"verdict_for_module", for_module, METH_VARARGS, NULL},
    {0},
};
