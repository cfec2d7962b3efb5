/* This process's part in the journal of a run. A note that cannot be written is dropped: it is no
 * reason to stop the program. */
#include "binding/binding.h"

#include "journal/summary.h"

#include <unistd.h>

static char journal[ADA_JOURNAL_PATH_SIZE];
static pid_t owner;

static PyObject *join(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    const char *inherited = getenv("TORCHADA_JOURNAL");
    snprintf(journal, sizeof journal, "%s", inherited ? inherited : "");
    if (!ada_journal_exists(journal) && ada_journal_create(journal) == ADA_OK) {
        owner = getpid();
    }
    return PyUnicode_DecodeFSDefault(journal);
}

static PyObject *note(PyObject *Py_UNUSED(module), PyObject *args) {
    int kind = 0;
    PyObject *texts[3] = {0};
    if (!PyArg_ParseTuple(args, "i|O&O&O&", &kind, PyUnicode_FSConverter, &texts[0],
                          PyUnicode_FSConverter, &texts[1], PyUnicode_FSConverter, &texts[2])) {
        return NULL;
    }
    ada_note entry = {
        .kind = (ada_note_kind)kind,
        .subject = texts[0] ? PyBytes_AS_STRING(texts[0]) : "",
        .value = texts[1] ? PyBytes_AS_STRING(texts[1]) : "",
        .detail = texts[2] ? PyBytes_AS_STRING(texts[2]) : "",
    };
    (void)ada_journal_write(journal, entry);
    for (size_t i = 0; i < ADA_COUNT(texts); i++) {
        Py_XDECREF(texts[i]);
    }
    Py_RETURN_NONE;
}

static PyObject *warn_if_unused(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    ada_summary summary = {0};
    if (owner == getpid() && ada_summary_read(&summary, journal) == ADA_OK) {
        ada_summary_warn_if_unused(&summary, stderr);
    }
    ada_summary_free(&summary);
    Py_RETURN_NONE;
}

PyMethodDef ada_py_journal_methods[] = {
    {"journal_join", join, METH_NOARGS, NULL},
    {"note", note, METH_VARARGS, NULL},
    {"warn_if_unused", warn_if_unused, METH_NOARGS, NULL},
    {0},
};
