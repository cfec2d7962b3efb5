/* Readings for torch.cuda.utilization() and its kin. */
#include "binding/binding.h"

#include "monitor/monitor.h"

static PyObject *card_reading(PyObject *Py_UNUSED(module), PyObject *args) {
    static ada_monitor *monitor;
    const char *id = NULL;
    const char *why = NULL;
    int reading = 0;
    unsigned card = 0;
    uint64_t value = 0;
    if (!PyArg_ParseTuple(args, "si", &id, &reading)) {
        return NULL;
    }
    if (reading < 0 || reading > ADA_READ_MEMORY_MAX_CLOCK) {
        return PyErr_Format(PyExc_ValueError, "there is no reading %d", reading);
    }
    monitor = monitor ? monitor : ada_monitor_open(&why);
    if (!monitor) {
        return PyErr_Format(PyExc_NotImplementedError, "%s", why);
    }
    if (!ada_monitor_find(monitor, id, &card) ||
        !ada_monitor_read(monitor, card, (ada_reading)reading, &value)) {
        Py_RETURN_NONE;
    }
    return PyLong_FromUnsignedLongLong(value);
}

PyMethodDef ada_py_monitor_methods[] = {
    {"card_reading", card_reading, METH_VARARGS, NULL},
    {0},
};
