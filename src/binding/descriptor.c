#include "binding/descriptor.h"

static PyObject *find(PyObject *owner, const char *name, PyTypeObject *kind) {
    PyObject *descriptor = PyObject_GetAttrString(owner, name);
    if (descriptor && Py_TYPE(descriptor) != kind) {
        PyErr_Format(PyExc_TypeError, "expected %s of %R to be a %s, but it is %R", name, owner,
                     kind->tp_name, descriptor);
        Py_CLEAR(descriptor);
    }
    return descriptor;
}

int ada_getter_hook_set(ada_getter_hook *self, PyObject *owner, const char *name, getter get) {
    ada_getter_hook_clear(self);
    self->descriptor = find(owner, name, &PyGetSetDescr_Type);
    if (!self->descriptor) {
        return -1;
    }
    PyGetSetDescrObject *descriptor = (PyGetSetDescrObject *)self->descriptor;
    self->original = descriptor->d_getset;
    self->replacement = *self->original;
    self->replacement.get = get;
    descriptor->d_getset = &self->replacement;
    return 0;
}

void ada_getter_hook_clear(ada_getter_hook *self) {
    if (self->descriptor) {
        ((PyGetSetDescrObject *)self->descriptor)->d_getset = self->original;
        Py_CLEAR(self->descriptor);
    }
}

static int set_method(ada_method_hook *self, PyObject *owner, const char *name, int flags,
                      PyCFunction call) {
    ada_method_hook_clear(self);
    self->descriptor = find(owner, name, &PyMethodDescr_Type);
    if (!self->descriptor) {
        return -1;
    }
    PyMethodDescrObject *descriptor = (PyMethodDescrObject *)self->descriptor;
    /* The descriptor chose how to call from these flags when it was made. */
    if (descriptor->d_method->ml_flags != flags) {
        PyErr_Format(PyExc_TypeError, "%R has an unexpected calling convention", self->descriptor);
        Py_CLEAR(self->descriptor);
        return -1;
    }
    self->original = descriptor->d_method;
    self->replacement = *self->original;
    self->replacement.ml_meth = call;
    descriptor->d_method = &self->replacement;
    return 0;
}

int ada_method_hook_set(ada_method_hook *self, PyObject *owner, const char *name,
                        PyCFunctionWithKeywords call) {
    return set_method(self, owner, name, METH_VARARGS | METH_KEYWORDS,
                      (PyCFunction)(void (*)(void))call);
}

int ada_plain_method_hook_set(ada_method_hook *self, PyObject *owner, const char *name,
                              PyCFunction call) {
    return set_method(self, owner, name, METH_NOARGS, call);
}

void ada_method_hook_clear(ada_method_hook *self) {
    if (self->descriptor) {
        ((PyMethodDescrObject *)self->descriptor)->d_method = self->original;
        Py_CLEAR(self->descriptor);
    }
}

/* str() calls the slot, and __str__() the descriptor's own copy of it. */
static void point_at(ada_text_hook *self, reprfunc call) {
    *self->slot = call;
    ((PyWrapperDescrObject *)self->descriptor)->d_wrapped = (void *)call;
}

int ada_text_hook_set(ada_text_hook *self, PyObject *owner, const char *name, reprfunc *slot,
                      reprfunc call) {
    ada_text_hook_clear(self);
    self->descriptor = find(owner, name, &PyWrapperDescr_Type);
    if (!self->descriptor) {
        return -1;
    }
    self->slot = slot;
    self->original = *slot;
    point_at(self, call);
    return 0;
}

void ada_text_hook_clear(ada_text_hook *self) {
    if (self->descriptor) {
        point_at(self, self->original);
        Py_CLEAR(self->descriptor);
    }
}
