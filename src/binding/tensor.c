/* The parts of torch.Tensor that name CUDA without a device string: is_cuda, cuda() and type(). */
#include "binding/descriptor.h"

#include "binding/audience.h"

#include <string.h>

static PyObject *musa;            /* torch.device("musa") */
static PyObject *device_property; /* TensorBase.device */
static PyObject *to_method;       /* TensorBase.to */
static ada_getter_hook is_cuda_hook;
static ada_method_hook cuda_hook, type_hook;

/* 1 or 0, or -1 with an exception set. */
static int is_on_musa(PyObject *tensor) {
    PyObject *device = Py_TYPE(device_property)->tp_descr_get(device_property, tensor, NULL);
    int result = device ? ada_py_device_is_like(device, musa) : -1;
    Py_XDECREF(device);
    return result;
}

static PyObject *get_is_cuda(PyObject *tensor, void *Py_UNUSED(closure)) {
    int on_musa = is_on_musa(tensor);
    if (on_musa) {
        return on_musa < 0 ? NULL : Py_NewRef(Py_True);
    }
    return ada_getter_hook_original(&is_cuda_hook, tensor);
}

/* The MUSA device that the argument of cuda() stands for. */
static PyObject *cuda_target(PyObject *argument) {
    if (argument == Py_None) {
        return Py_NewRef(musa);
    }
    /* An integer is an index on the accelerator, which is MUSA. */
    PyObject *device = Py_TYPE(argument) == Py_TYPE(musa)
                           ? Py_NewRef(argument)
                           : PyObject_CallOneArg((PyObject *)Py_TYPE(musa), argument);
    if (device && !ada_py_device_is_like(device, musa)) {
        PyErr_Format(PyExc_RuntimeError, "Invalid device, must be cuda device, but got %S", device);
        Py_CLEAR(device);
    }
    return device;
}

static PyObject *call_cuda(PyObject *tensor, PyObject *args, PyObject *keywords) {
    static char *names[] = {"device", "non_blocking", "memory_format", NULL};
    PyObject *argument = Py_None;
    PyObject *non_blocking = Py_False;
    PyObject *format = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|OO$O:cuda", names, &argument, &non_blocking,
                                     &format)) {
        return NULL;
    }
    PyObject *device = cuda_target(argument);
    if (!device) {
        return NULL;
    }
    PyObject *stack[] = {tensor, device, Py_None /* dtype */, non_blocking};
    PyObject *options = format == Py_None ? NULL : Py_BuildValue("{sO}", "memory_format", format);
    PyObject *result = NULL;
    if (options || format == Py_None) {
        result =
            PyObject_VectorcallDict(to_method, stack, non_blocking == Py_False ? 2 : 4, options);
    }
    Py_XDECREF(options);
    Py_DECREF(device);
    return result;
}

static const char cuda_prefix[] = "torch.cuda.";
static const char musa_prefix[] = "torch.musa.";
enum { PREFIX_LENGTH = sizeof cuda_prefix - 1 };

/* The "FloatTensor" in `prefix` + "FloatTensor", if `name` is such a string or class; or NULL. */
static const char *after_prefix(PyObject *name, const char *prefix) {
    const char *text = NULL;
    if (PyUnicode_Check(name)) {
        text = PyUnicode_AsUTF8(name);
        if (!text) {
            PyErr_Clear(); /* not a type's name; torch reports it */
        }
    } else if (PyType_Check(name)) {
        text = ((PyTypeObject *)name)->tp_name;
    }
    return text && strncmp(text, prefix, PREFIX_LENGTH) == 0 ? text + PREFIX_LENGTH : NULL;
}

/* type(name) for a CUDA name: converts to the CPU type's dtype, on MUSA. As on CUDA, a tensor that
 * is on a card already stays on that card. */
static PyObject *convert_type(PyObject *tensor, const char *bare_name, PyObject *non_blocking) {
    int on_musa = is_on_musa(tensor);
    PyObject *torch = on_musa < 0 ? NULL : PyImport_ImportModule("torch");
    PyObject *cpu_type = torch ? PyObject_GetAttrString(torch, bare_name) : NULL;
    PyObject *dtype = cpu_type ? PyObject_GetAttrString(cpu_type, "dtype") : NULL;
    PyObject *result = NULL;
    if (dtype) {
        PyObject *stack[] = {tensor, on_musa ? Py_None : musa, dtype, non_blocking};
        result = PyObject_Vectorcall(to_method, stack, 4, NULL);
    } else if (torch) {
        PyErr_Format(PyExc_ValueError, "invalid type: '%s%s'", cuda_prefix, bare_name);
    }
    Py_XDECREF(dtype);
    Py_XDECREF(cpu_type);
    Py_XDECREF(torch);
    return result;
}

static PyObject *call_type(PyObject *tensor, PyObject *args, PyObject *keywords) {
    static char *names[] = {"dtype", "non_blocking", NULL};
    PyObject *wanted = Py_None;
    PyObject *non_blocking = Py_False;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|OO", names, &wanted, &non_blocking)) {
        PyErr_Clear(); /* torch has further forms, and its own message */
        return ada_method_hook_original(&type_hook, tensor, args, keywords);
    }
    const char *bare_name = after_prefix(wanted, cuda_prefix);
    if (bare_name) {
        return convert_type(tensor, bare_name, non_blocking);
    }
    PyObject *result = ada_method_hook_original(&type_hook, tensor, args, keywords);
    bare_name = result ? after_prefix(result, musa_prefix) : NULL;
    int as_cuda = bare_name ? ada_py_caller_reads_cuda() : 0;
    if (as_cuda) {
        Py_SETREF(result,
                  as_cuda < 0 ? NULL : PyUnicode_FromFormat("%s%s", cuda_prefix, bare_name));
    }
    return result;
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    ada_getter_hook_clear(&is_cuda_hook);
    ada_method_hook_clear(&cuda_hook);
    ada_method_hook_clear(&type_hook);
    Py_RETURN_NONE;
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *base = NULL;
    PyObject *device = NULL;
    PyObject *property = NULL;
    PyObject *to = NULL;
    if (!PyArg_ParseTuple(args, "OO!OO", &base, &PyGetSetDescr_Type, &property, &to, &device)) {
        return NULL;
    }
    Py_XSETREF(device_property, Py_NewRef(property));
    Py_XSETREF(to_method, Py_NewRef(to));
    Py_XSETREF(musa, Py_NewRef(device));
    if (ada_getter_hook_set(&is_cuda_hook, base, "is_cuda", get_is_cuda) < 0 ||
        ada_method_hook_set(&cuda_hook, base, "cuda", call_cuda) < 0 ||
        ada_method_hook_set(&type_hook, base, "type", call_type) < 0) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *device_type_code(PyObject *Py_UNUSED(module), PyObject *device) {
    if (!ada_py_is_device(device)) {
        return PyErr_Format(PyExc_TypeError, "expected a torch.device, but got %R", device);
    }
    return PyLong_FromLong(((ada_py_device *)device)->type);
}

PyMethodDef ada_py_tensor_methods[] = {
    {"tensor_install", install, METH_VARARGS, NULL},
    {"tensor_undo", undo, METH_NOARGS, NULL},
    {"device_type_code", device_type_code, METH_O, NULL},
    {0},
};
