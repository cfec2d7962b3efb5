/* Who hears "this is CUDA": decided for each calling module, once, by a Python function. */
#ifndef ADA_BINDING_AUDIENCE_H
#define ADA_BINDING_AUDIENCE_H

/* 1 if the running Python code hears CUDA, 0 if it hears the truth, -1 with an exception set. */
int ada_py_caller_hears_cuda(void);

#endif
