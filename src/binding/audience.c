#include "binding/binding.h"

#include "binding/audience.h"

#include <frameobject.h> /* Python.h has it only from 3.11 */

static PyObject *classify; /* NULL while everyone is told the truth */
static PyObject *verdicts; /* by __file__: each an int, or an instance of a subclass */
static PyObject *file_key, *name_key, *main_name, *globals_name;

/* What identifies a module, borrowed; or NULL for code without one, such as that run by exec(). */
static PyObject *module_key(PyObject *globals) {
    PyObject *file = PyDict_GetItem(globals, file_key);
    if (file && PyUnicode_Check(file)) {
        return file;
    }
    PyObject *name = PyDict_GetItem(globals, name_key);
    return name && PyUnicode_Check(name) && PyUnicode_Compare(name, main_name) == 0 ? name : NULL;
}

static PyObject *decide(PyObject *globals, PyObject *key) {
    /* Another thread may undo the patch, or the module drop its key, while Python code runs. */
    PyObject *function = Py_NewRef(classify);
    PyObject *cache = Py_NewRef(verdicts);
    Py_INCREF(key);
    PyObject *verdict = PyObject_CallOneArg(function, globals);
    if (verdict && (PyLong_AsLong(verdict) < 0 || PyDict_SetItem(cache, key, verdict) < 0)) {
        Py_CLEAR(verdict);
    }
    Py_DECREF(key);
    Py_DECREF(cache);
    Py_DECREF(function);
    return verdict;
}

/* Code without a module belongs to whoever runs it. */
static PyObject *verdict_of_globals(PyObject *globals) {
    PyObject *key = classify && PyDict_Check(globals) ? module_key(globals) : NULL;
    if (!key) {
        return PyLong_FromLong(classify ? ADA_RELAYS : 0);
    }
    PyObject *verdict = PyDict_GetItem(verdicts, key);
    return verdict ? Py_NewRef(verdict) : decide(globals, key);
}

/* Changes.forward() leaves a frame of ours with the globals of the function that it changed. */
static PyObject *verdict_of_frame(PyFrameObject *frame) {
    PyCodeObject *code = PyFrame_GetCode(frame);
    bool forwards = PyUnicode_CompareWithASCIIString(code->co_filename, "<torchada>") == 0;
    Py_DECREF(code);
    if (forwards) {
        return PyLong_FromLong(ADA_RELAYS);
    }
    PyObject *globals = PyObject_GetAttr((PyObject *)frame, globals_name);
    PyObject *verdict = globals ? verdict_of_globals(globals) : NULL;
    Py_XDECREF(globals);
    return verdict;
}

static bool settles(PyObject *verdict, unsigned skipped) {
    return !verdict || !(PyLong_AsUnsignedLong(verdict) & skipped);
}

/* The verdict of the nearest caller that has none of the `skipped` flags. A thread that has no such
 * caller, such as one of a pool, works for the main program. */
static PyObject *verdict_of_caller(unsigned skipped) {
    PyObject *globals = classify ? PyEval_GetGlobals() : NULL;
    PyObject *verdict = globals ? verdict_of_globals(globals) : PyLong_FromLong(0);
    if (settles(verdict, skipped)) {
        return verdict;
    }
    PyFrameObject *frame = PyEval_GetFrame();
    frame = frame ? PyFrame_GetBack(frame) : NULL;
    while (frame && !settles(verdict, skipped)) {
        Py_SETREF(verdict, verdict_of_frame(frame));
        Py_SETREF(frame, settles(verdict, skipped) ? NULL : PyFrame_GetBack(frame));
    }
    PyObject *program = settles(verdict, skipped) ? NULL : PyImport_GetModule(main_name);
    if (program && PyModule_Check(program)) {
        Py_SETREF(verdict, verdict_of_globals(PyModule_GetDict(program)));
    }
    Py_XDECREF(program);
    return verdict;
}

static int caller_has(unsigned flag, unsigned skipped) {
    PyObject *verdict = verdict_of_caller(skipped);
    int has = verdict ? (PyLong_AsUnsignedLong(verdict) & flag) != 0 : -1;
    Py_XDECREF(verdict);
    return has;
}

int ada_py_caller_reads_cuda(void) {
    return caller_has(ADA_READS_CUDA, ADA_RELAYS);
}

int ada_py_caller_saves_as_cuda(void) {
    return caller_has(ADA_TOLD_CUDA, ADA_RELAYS | ADA_OURS | ADA_PASSES_ON);
}

static bool intern(PyObject **name, const char *text) {
    *name = *name ? *name : PyUnicode_InternFromString(text);
    return *name != NULL;
}

static PyObject *install(PyObject *Py_UNUSED(module), PyObject *function) {
    bool named = intern(&file_key, "__file__") && intern(&name_key, "__name__") &&
                 intern(&main_name, "__main__") && intern(&globals_name, "f_globals");
    PyObject *cache = named ? PyDict_New() : NULL;
    if (!cache) {
        return NULL;
    }
    Py_XSETREF(verdicts, cache);
    Py_XSETREF(classify, Py_NewRef(function));
    Py_RETURN_NONE;
}

static PyObject *undo(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    Py_CLEAR(classify);
    Py_RETURN_NONE;
}

static PyObject *installed(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(classify != NULL);
}

static PyObject *module_verdict(PyObject *Py_UNUSED(module), PyObject *globals) {
    return verdict_of_globals(globals);
}

static PyObject *caller_verdict(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return verdict_of_caller(ADA_RELAYS | ADA_OURS);
}

static PyObject *works_for_cuda_code(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    int answer = ada_py_caller_saves_as_cuda();
    return answer < 0 ? NULL : PyBool_FromLong(answer);
}

PyMethodDef ada_py_audience_methods[] = {
    {"audience_install", install, METH_O, NULL},
    {"audience_undo", undo, METH_NOARGS, NULL},
    {"audience_installed", installed, METH_NOARGS, NULL},
    {"module_verdict", module_verdict, METH_O, NULL},
    {"caller_verdict", caller_verdict, METH_NOARGS, NULL},
    {"works_for_cuda_code", works_for_cuda_code, METH_NOARGS, NULL},
    {0},
};
