/* The porter, for torchada.porting. */
#include "binding/binding.h"

#include "base/findings.h"
#include "tree/headers.h"

static bool succeeded(ada_status status) {
    if (status == ADA_NO_MEMORY) {
        PyErr_NoMemory();
    } else if (status != ADA_OK) {
        PyErr_SetString(PyExc_ValueError, ada_status_text(status));
    }
    return status == ADA_OK;
}

static bool add_rules(ada_porter *porter, PyObject *files) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(files); i++) {
        PyObject *name;
        const char *text;
        Py_ssize_t length;
        if (!PyArg_Parse(PyTuple_GetItem(files, i), "(Uy#)", &name, &text, &length)) {
            return false;
        }
        ada_rule_error error;
        ada_status status = ada_porter_add_rules(porter, text, (size_t)length, &error);
        if (status == ADA_BAD_RULE) {
            PyErr_Format(PyExc_ValueError, "%U:%zu: %s", name, error.line, error.reason);
            return false;
        }
        if (!succeeded(status)) {
            return false;
        }
    }
    return true;
}

static bool add_folders(ada_headers *headers, PyObject *folders) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(folders); i++) {
        const char *folder;
        if (!PyArg_Parse(PyTuple_GetItem(folders, i), "y", &folder)) {
            return false;
        }
        ada_headers_add_folder(headers, folder);
    }
    return succeeded(ada_headers_reserve(headers, 0) ? ADA_OK : ADA_NO_MEMORY);
}

static PyObject *describe(const ada_result *result) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && ada_result_diagnostic(result, i); i++) {
        const ada_diagnostic *found = ada_result_diagnostic(result, i);
        PyObject *item = Py_BuildValue("ssnnyy", found->id, ada_level_name(found->level),
                                       (Py_ssize_t)found->line, (Py_ssize_t)found->column,
                                       found->subject, found->message);
        if (!item || PyList_Append(list, item) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    size_t length;
    const char *text = ada_result_text(result, &length);
    return list ? Py_BuildValue("y#N", text, (Py_ssize_t)length, list) : NULL;
}

static PyObject *port(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *source;
    const char *path;
    Py_ssize_t length;
    PyObject *rules;
    PyObject *folders;
    if (!PyArg_ParseTuple(arguments, "y#yO!O!", &source, &length, &path, &PyTuple_Type, &rules,
                          &PyTuple_Type, &folders)) {
        return NULL;
    }
    ada_porter *porter = ada_porter_new();
    ada_result *result = ada_result_new();
    ada_headers headers = {0};
    PyObject *answer = NULL;
    if (succeeded(porter && result ? ADA_OK : ADA_NO_MEMORY) && add_rules(porter, rules) &&
        add_folders(&headers, folders)) {
        ada_includer includer = {&headers, *path ? path : NULL, NULL};
        ada_port_options options = {sizeof options, path, ada_headers_resolve, &includer};
        PyThreadState *thread = PyEval_SaveThread();
        ada_status status = ada_porter_port(porter, source, (size_t)length, &options, result);
        PyEval_RestoreThread(thread);
        answer = succeeded(status) ? describe(result) : NULL;
    }
    ada_headers_free(&headers);
    ada_result_free(result);
    ada_porter_free(porter);
    return answer;
}

static PyObject *bundled_rules(PyObject *module, PyObject *argument) {
    (void)module;
    const char *name;
    return PyArg_Parse(argument, "y", &name) ? Py_BuildValue("y", ada_bundled_rules(name)) : NULL;
}

PyMethodDef ada_py_port_methods[] = {
    {"port", port, METH_VARARGS, NULL},
    {"bundled_rules", bundled_rules, METH_O, NULL},
    {0},
};
