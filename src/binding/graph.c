/* Graph rotation. */
#include "binding/binding.h"

PyMethodDef ada_py_graph_methods[] = {
    {0},
};
