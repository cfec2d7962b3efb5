/* Names and rows of the fused MoE kernel's tables. */
#include "binding/binding.h"

#include "moe/table.h"

static PyObject *moe_table_name(PyObject *module, PyObject *arguments) {
    (void)module;
    ada_moe_table table = {0};
    int per_channel = 0;
    int down = 0;
    if (!PyArg_ParseTuple(arguments, "llszllpp", &table.experts, &table.width, &table.card,
                          &table.dtype, &table.block_n, &table.block_k, &per_channel, &down)) {
        return NULL;
    }
    table.per_channel = per_channel;
    table.down = down;
    ada_buffer out = {0};
    bool whole = ada_moe_table_name(&table, &out);
    PyObject *name = whole ? PyUnicode_FromString(out.data) : PyErr_NoMemory();
    ada_buffer_free(&out);
    return name;
}

static PyObject *moe_nearest_row(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *rows = NULL;
    long long tokens = 0;
    if (!PyArg_ParseTuple(arguments, "O!L", &PyDict_Type, &rows, &tokens)) {
        return NULL;
    }
    ada_moe_search search = {.tokens = tokens};
    PyObject *best = Py_None;
    PyObject *key = NULL;
    PyObject *row = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(rows, &at, &key, &row);) {
        /* Any other key could run code that changes the dict under us. */
        if (!PyLong_Check(key)) {
            return PyErr_Format(PyExc_TypeError, "a table's key is an int, not %s",
                                Py_TYPE(key)->tp_name);
        }
        long long row_tokens = PyLong_AsLongLong(key);
        if (row_tokens == -1 && PyErr_Occurred()) {
            return NULL;
        }
        if (ada_moe_search_offer(&search, row_tokens)) {
            best = row;
        }
    }
    return Py_NewRef(search.covered ? best : Py_None);
}

static PyObject *moe_default_row(PyObject *module, PyObject *arguments) {
    (void)module;
    ada_moe_table table = {0};
    long long tokens = 0;
    int marlin = 0;
    if (!PyArg_ParseTuple(arguments, "Llzllp", &tokens, &table.experts, &table.dtype,
                          &table.block_n, &table.block_k, &marlin)) {
        return NULL;
    }
    ada_moe_row row = ada_moe_default_row(&table, tokens, marlin);
    return Py_BuildValue("llllll", row.block_m, row.block_n, row.block_k, row.group_m, row.warps,
                         row.stages);
}

PyMethodDef ada_py_moe_methods[] = {
    {"moe_table_name", moe_table_name, METH_VARARGS, NULL},
    {"moe_nearest_row", moe_nearest_row, METH_VARARGS, NULL},
    {"moe_default_row", moe_default_row, METH_VARARGS, NULL},
    {0},
};
