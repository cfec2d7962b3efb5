/* The NVIDIA identity, and CUDA's environment variables. */
#include "binding/binding.h"

#include "identity/identity.h"
#include "identity/variables.h"

#include <unistd.h>

static PyObject *identity_of(PyObject *Py_UNUSED(module), PyObject *args) {
    ada_number card;
    ada_identity identity;
    if (!PyArg_ParseTuple(args, "ii", &card.major, &card.minor)) {
        return NULL;
    }
    const char *fault = ada_identity_of(card, &identity);
    if (fault) {
        return PyErr_Format(PyExc_ValueError, "%s", fault);
    }
    return Py_BuildValue("(ii)(ii)i", identity.cuda.major, identity.cuda.minor,
                         identity.capability.major, identity.capability.minor, identity.cudnn);
}

static PyObject *list_of_strings(const ada_buffer *strings) {
    PyObject *list = strings->failed ? PyErr_NoMemory() : PyList_New(0);
    for (size_t at = 0; list && at < strings->length; at += strlen(strings->data + at) + 1) {
        PyObject *text = PyUnicode_DecodeFSDefault(strings->data + at);
        if (!text || PyList_Append(list, text) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(text);
    }
    return list;
}

static PyObject *translate_variables(PyObject *Py_UNUSED(module), PyObject *args) {
    static char *const empty[] = {NULL};
    ada_number torch;
    if (!PyArg_ParseTuple(args, "ii", &torch.major, &torch.minor)) {
        return NULL;
    }
    ada_buffer changes = {0};
    ada_buffer left_out = {0};
    ada_variables_translate(environ ? environ : empty, torch, &changes, &left_out);
    PyObject *first = list_of_strings(&changes);
    PyObject *result = first ? Py_BuildValue("NN", first, list_of_strings(&left_out)) : NULL;
    ada_buffer_free(&changes);
    ada_buffer_free(&left_out);
    return result;
}

PyMethodDef ada_py_identity_methods[] = {
    {"identity_of", identity_of, METH_VARARGS, NULL},
    {"translate_variables", translate_variables, METH_VARARGS, NULL},
    {0},
};
