/* Changes what a property or method of a C type does, while it stays the same Python object.
 * torch, Dynamo and TorchScript all know those objects by identity. */
#ifndef ADA_BINDING_DESCRIPTOR_H
#define ADA_BINDING_DESCRIPTOR_H

#include "binding/binding.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Lives in static storage: the descriptor points into it while it is hooked. */
typedef struct {
    PyObject *descriptor;
    PyGetSetDef *original;
    PyGetSetDef replacement;
} ada_getter_hook;

typedef struct {
    PyObject *descriptor;
    PyMethodDef *original;
    PyMethodDef replacement;
} ada_method_hook;

/* For tp_str and tp_repr. */
typedef struct {
    PyObject *descriptor;
    reprfunc *slot;
    reprfunc original;
} ada_text_hook;

/* Each returns 0, or -1 with an exception set if `owner.name` is not of the expected kind. */
int ada_getter_hook_set(ada_getter_hook *self, PyObject *owner, const char *name, getter get);
int ada_method_hook_set(ada_method_hook *self, PyObject *owner, const char *name,
                        PyCFunctionWithKeywords call);
int ada_plain_method_hook_set(ada_method_hook *self, PyObject *owner, const char *name,
                              PyCFunction call); /* for a method with no arguments */
int ada_text_hook_set(ada_text_hook *self, PyObject *owner, const char *name, reprfunc *slot,
                      reprfunc call);

/* Each does nothing if the hook is not set. The original can still be called afterwards. */
void ada_getter_hook_clear(ada_getter_hook *self);
void ada_method_hook_clear(ada_method_hook *self);
void ada_text_hook_clear(ada_text_hook *self);

static inline PyObject *ada_getter_hook_original(const ada_getter_hook *self, PyObject *object) {
    return self->original->get(object, self->original->closure);
}

static inline PyObject *ada_method_hook_original(const ada_method_hook *self, PyObject *object,
                                                 PyObject *args, PyObject *keywords) {
    return ((PyCFunctionWithKeywords)(void (*)(void))self->original->ml_meth)(object, args,
                                                                              keywords);
}

/* A torch.device. The redirect's self-check confirms the layout through `device_type_code`. */
typedef struct {
    PyObject_HEAD
    int8_t type;
    int8_t index;
} ada_py_device;

static inline bool ada_py_is_device(PyObject *object) {
    return strcmp(Py_TYPE(object)->tp_name, "torch.device") == 0;
}

/* Holds if `object` is a torch.device of the same type as the torch.device `model`. */
static inline bool ada_py_device_is_like(PyObject *object, PyObject *model) {
    return Py_TYPE(object) == Py_TYPE(model) &&
           ((ada_py_device *)object)->type == ((ada_py_device *)model)->type;
}

#endif
