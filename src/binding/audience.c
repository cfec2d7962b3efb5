#include "binding/audience.h"

#include "binding/descriptor.h"
#include "pysource/names_musa.h"

#include <frameobject.h> /* Python.h has it only from 3.11 */

static PyObject *classify; /* NULL while everyone hears the truth */
static PyObject *verdicts; /* by __file__ */
static PyObject *musa;     /* torch.device("musa") */
static PyObject *file_key, *name_key, *main_name, *cuda_name;
static ada_getter_hook type_hook;

/* What identifies a module, borrowed; or NULL for code without one, such as that run by exec(). */
static PyObject *module_key(PyObject *globals) {
    PyObject *file = PyDict_GetItem(globals, file_key);
    if (file && PyUnicode_Check(file)) {
        return file;
    }
    PyObject *name = PyDict_GetItem(globals, name_key);
    return name && PyUnicode_Check(name) && PyUnicode_Compare(name, main_name) == 0 ? name : NULL;
}

static int module_hears_cuda(PyObject *globals, PyObject *key) {
    PyObject *verdict = PyDict_GetItem(verdicts, key);
    if (verdict) {
        return verdict == Py_True;
    }
    /* Another thread may undo the patch, or the module drop its key, while Python code runs. */
    PyObject *function = Py_NewRef(classify);
    PyObject *cache = Py_NewRef(verdicts);
    Py_INCREF(key);
    verdict = PyObject_CallOneArg(function, globals);
    int hears = verdict && PyDict_SetItem(cache, key, verdict) == 0 ? verdict == Py_True : -1;
    Py_XDECREF(verdict);
    Py_DECREF(key);
    Py_DECREF(cache);
    Py_DECREF(function);
    return hears;
}

/* The globals of the nearest module on the stack from `frame` outwards, or None. */
static PyObject *nearest_module(PyFrameObject *frame) {
    Py_XINCREF(frame);
    while (frame) {
        PyObject *globals = PyObject_GetAttrString((PyObject *)frame, "f_globals");
        if (!globals || module_key(globals)) {
            Py_DECREF(frame);
            return globals;
        }
        Py_DECREF(globals);
        Py_SETREF(frame, PyFrame_GetBack(frame));
    }
    Py_RETURN_NONE;
}

static int globals_hear_cuda(PyObject *globals) {
    PyObject *key = classify && PyDict_Check(globals) ? module_key(globals) : NULL;
    return key ? module_hears_cuda(globals, key) : 0;
}

int ada_py_caller_hears_cuda(void) {
    PyObject *globals = classify ? PyEval_GetGlobals() : NULL;
    if (!globals) {
        return 0;
    }
    PyObject *key = module_key(globals);
    if (key) {
        return module_hears_cuda(globals, key);
    }
    globals = nearest_module(PyEval_GetFrame());
    int hears = globals ? globals_hear_cuda(globals) : -1;
    Py_XDECREF(globals);
    return hears;
}

static PyObject *get_device_type(PyObject *device, void *Py_UNUSED(closure)) {
    int hears = ada_py_device_is_like(device, musa) ? ada_py_caller_hears_cuda() : 0;
    if (hears) {
        return hears < 0 ? NULL : Py_NewRef(cuda_name);
    }
    return ada_getter_hook_original(&type_hook, device);
}

static bool intern(PyObject **name, const char *text) {
    *name = *name ? *name : PyUnicode_InternFromString(text);
    return *name != NULL;
}

static int intern_names(void) {
    bool done = intern(&file_key, "__file__") && intern(&name_key, "__name__") &&
                intern(&main_name, "__main__") && intern(&cuda_name, "cuda");
    return done ? 0 : -1;
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *function = NULL;
    PyObject *device = NULL;
    if (!PyArg_ParseTuple(args, "OO", &function, &device) || intern_names() < 0) {
        return NULL;
    }
    PyObject *cache = PyDict_New();
    if (!cache ||
        ada_getter_hook_set(&type_hook, (PyObject *)Py_TYPE(device), "type", get_device_type) < 0) {
        Py_XDECREF(cache);
        return NULL;
    }
    Py_XSETREF(verdicts, cache);
    Py_XSETREF(musa, Py_NewRef(device));
    Py_XSETREF(classify, Py_NewRef(function));
    Py_RETURN_NONE;
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    ada_getter_hook_clear(&type_hook);
    Py_CLEAR(classify);
    Py_RETURN_NONE;
}

static PyObject *hears_cuda(PyObject *Py_UNUSED(module), PyObject *globals) {
    int hears = globals_hear_cuda(globals);
    return hears < 0 ? NULL : PyBool_FromLong(hears);
}

static PyObject *calling_module(PyObject *Py_UNUSED(module), PyObject *frame) {
    if (intern_names() < 0) {
        return NULL;
    }
    return nearest_module(PyFrame_Check(frame) ? (PyFrameObject *)frame : NULL);
}

static PyObject *names_musa(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *source = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(args, "y#", &source, &length)) {
        return NULL;
    }
    return PyBool_FromLong(ada_pysource_names_musa(source, (size_t)length));
}

PyMethodDef ada_py_audience_methods[] = {
    {"audience_install", install, METH_VARARGS, NULL},
    {"audience_undo", undo, METH_NOARGS, NULL},
    {"hears_cuda", hears_cuda, METH_O, NULL},
    {"calling_module", calling_module, METH_O, NULL},
    {"names_musa", names_musa, METH_VARARGS, NULL},
    {0},
};
