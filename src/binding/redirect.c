/* The device redirect. The GIL keeps its callers apart. */
#include "binding/descriptor.h"

#include "redirect/device.h"

static int8_t cuda_type = -1;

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
    cuda_type = (int8_t)from;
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

static PyObject *translate_string(PyObject *text) {
    static PyObject *last_text, *last_result; /* callers repeat one literal */
    if (text == last_text) {
        return Py_NewRef(last_result);
    }
    const char *name = PyUnicode_IS_ASCII(text) ? PyUnicode_DATA(text) : "";
    if (strncmp(name, "cuda", 4) != 0 || (name[4] && name[4] != ':')) {
        return Py_NewRef(text);
    }
    PyObject *result = PyUnicode_FromFormat("musa%s", name + 4);
    if (result) {
        Py_XSETREF(last_text, Py_NewRef(text));
        Py_XSETREF(last_result, Py_NewRef(result));
    }
    return result;
}

static PyObject *translate_device(PyObject *Py_UNUSED(module), PyObject *value) {
    if (PyUnicode_Check(value)) {
        return translate_string(value);
    }
    /* A device of this type was made before the redirect was on. */
    if (ada_py_is_device(value) && ((ada_py_device *)value)->type == cuda_type) {
        PyObject *index = PyObject_GetAttrString(value, "index");
        return index ? PyObject_CallFunction((PyObject *)Py_TYPE(value), "sN", "musa", index)
                     : NULL;
    }
    return Py_NewRef(value);
}

PyMethodDef ada_py_redirect_methods[] = {
    {"redirect_install", install, METH_VARARGS, NULL},
    {"redirect_rescan", rescan, METH_NOARGS, NULL},
    {"redirect_undo", undo, METH_NOARGS, NULL},
    {"redirect_slots", slots, METH_NOARGS, NULL},
    {"translate_device", translate_device, METH_O, NULL},
    {0},
};
