/* Graph rotation. The GIL keeps installs and undos apart. */
#include "binding/binding.h"

#include "graph/hooks.h"
#include "graph/probe.h"

static PyObject *runtime_of(PyObject *Py_UNUSED(module), PyObject *library) {
    PyObject *path = NULL;
    if (!PyUnicode_FSConverter(library, &path)) {
        return NULL;
    }
    const char *name = PyBytes_AS_STRING(path);
    const char *runtime = ada_graph_hooks_suit(name) ? ada_graph_runtime_path(name) : NULL;
    Py_DECREF(path);
    return runtime ? PyUnicode_DecodeFSDefault(runtime) : Py_NewRef(Py_None);
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *path = NULL;
    Py_ssize_t cap = 0;
    if (!PyArg_ParseTuple(args, "O&n", PyUnicode_FSConverter, &path, &cap)) {
        return NULL;
    }
    const char *cause = ada_graph_hooks_install(PyBytes_AS_STRING(path), (size_t)cap);
    Py_DECREF(path);
    return cause ? PyErr_Format(PyExc_RuntimeError, "%s", cause) : Py_NewRef(Py_None);
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    errno = ada_graph_hooks_undo();
    return errno ? PyErr_SetFromErrno(PyExc_OSError) : Py_NewRef(Py_None);
}

static PyObject *stats(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    ada_rotation *rotation = ada_graph_hooks_rotation();
    ada_rotation_stats s = rotation ? ada_rotation_get_stats(rotation) : (ada_rotation_stats){0};
    return Py_BuildValue("{sksksksksksksk}", "register", s.registered, "evict", s.evicted,
                         "reinstantiate", s.reinstantiated, "failed", s.failed, "graphs", s.proxies,
                         "live", s.live, "cap", s.cap);
}

static PyObject *pin(PyObject *Py_UNUSED(module), PyObject *address) {
    void *handle = PyLong_AsVoidPtr(address);
    ada_rotation *rotation = ada_graph_hooks_rotation();
    if (PyErr_Occurred()) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    int error = rotation ? ada_rotation_pin(rotation, handle, &handle) : 0;
    PyEval_RestoreThread(thread);
    if (error) {
        return PyErr_Format(PyExc_RuntimeError, "cannot instantiate the graph: MUSA error %d",
                            error);
    }
    return PyLong_FromVoidPtr(handle);
}

static PyObject *probe(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *path = NULL;
    Py_ssize_t most = 0;
    if (!PyArg_ParseTuple(args, "O&n", PyUnicode_FSConverter, &path, &most)) {
        return NULL;
    }
    size_t limit = 0;
    const char *step = ada_graph_probe(PyBytes_AS_STRING(path), (size_t)most, &limit);
    Py_DECREF(path);
    return step ? PyErr_Format(PyExc_RuntimeError, "%s failed", step) : PyLong_FromSize_t(limit);
}

PyMethodDef ada_py_graph_methods[] = {
    {"rotation_runtime_of", runtime_of, METH_O, NULL},
    {"rotation_install", install, METH_VARARGS, NULL},
    {"rotation_undo", undo, METH_NOARGS, NULL},
    {"rotation_stats", stats, METH_NOARGS, NULL},
    {"rotation_pin", pin, METH_O, NULL},
    {"rotation_probe", probe, METH_VARARGS, NULL},
    {0},
};
