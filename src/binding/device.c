/* The ways in which a torch.device turns into text: its type, str(), repr() and its pickle. */
#include "binding/descriptor.h"

#include "binding/audience.h"

static PyObject *musa; /* torch.device("musa") */
static PyObject *musa_name, *cuda_name;
static ada_getter_hook type_hook;
static ada_text_hook str_hook, repr_hook;
static ada_method_hook reduce_hook;

static int reads_cuda(PyObject *device) {
    return ada_py_device_is_like(device, musa) ? ada_py_caller_reads_cuda() : 0;
}

static PyObject *get_type(PyObject *device, void *Py_UNUSED(closure)) {
    int as_cuda = reads_cuda(device);
    if (as_cuda) {
        return as_cuda < 0 ? NULL : Py_NewRef(cuda_name);
    }
    return ada_getter_hook_original(&type_hook, device);
}

static PyObject *text_of(PyObject *device, const ada_text_hook *hook) {
    int as_cuda = reads_cuda(device);
    PyObject *text = as_cuda < 0 ? NULL : hook->original(device);
    if (text && as_cuda) {
        Py_SETREF(text, PyUnicode_Replace(text, musa_name, cuda_name, 1));
    }
    return text;
}

static PyObject *str(PyObject *device) {
    return text_of(device, &str_hook);
}

static PyObject *repr(PyObject *device) {
    return text_of(device, &repr_hook);
}

static PyObject *reduce(PyObject *device, PyObject *Py_UNUSED(args)) {
    int as_cuda = ada_py_device_is_like(device, musa) ? ada_py_caller_saves_as_cuda() : 0;
    if (as_cuda <= 0) {
        return as_cuda < 0 ? NULL : reduce_hook.original->ml_meth(device, NULL);
    }
    int8_t index = ((ada_py_device *)device)->index;
    return index < 0 ? Py_BuildValue("O(O)", Py_TYPE(device), cuda_name)
                     : Py_BuildValue("O(Ob)", Py_TYPE(device), cuda_name, index);
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    ada_getter_hook_clear(&type_hook);
    ada_text_hook_clear(&str_hook);
    ada_text_hook_clear(&repr_hook);
    ada_method_hook_clear(&reduce_hook);
    Py_RETURN_NONE;
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *device) {
    if (!ada_py_is_device(device)) {
        return PyErr_Format(PyExc_TypeError, "expected a torch.device, but got %R", device);
    }
    PyTypeObject *type = Py_TYPE(device);
    PyObject *owner = (PyObject *)type;
    Py_XSETREF(musa, Py_NewRef(device));
    Py_XSETREF(musa_name, PyUnicode_InternFromString("musa"));
    Py_XSETREF(cuda_name, PyUnicode_InternFromString("cuda"));
    if (!musa_name || !cuda_name || ada_getter_hook_set(&type_hook, owner, "type", get_type) < 0 ||
        ada_text_hook_set(&str_hook, owner, "__str__", &type->tp_str, str) < 0 ||
        ada_text_hook_set(&repr_hook, owner, "__repr__", &type->tp_repr, repr) < 0 ||
        ada_plain_method_hook_set(&reduce_hook, owner, "__reduce__", reduce) < 0) {
        return NULL;
    }
    Py_RETURN_NONE;
}

PyMethodDef ada_py_device_methods[] = {
    {"device_text_install", install, METH_O, NULL},
    {"device_text_undo", undo, METH_NOARGS, NULL},
    {0},
};
