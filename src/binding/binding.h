/* The parts of torchada._C. Each adds its functions to the module, and returns 0 or -1. */
#ifndef ADA_BINDING_H
#define ADA_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#endif
