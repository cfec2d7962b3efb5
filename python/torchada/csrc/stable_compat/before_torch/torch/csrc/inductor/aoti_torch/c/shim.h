// From torch_musa 2.11, USE_MUSA guards the functions for streams. It is defined for this header
// alone: many projects have a USE_MUSA of their own, which selects other code.
#pragma once
#pragma GCC system_header

#pragma push_macro("USE_MUSA")
#ifndef USE_MUSA
#define USE_MUSA
#endif
#include_next <torch/csrc/inductor/aoti_torch/c/shim.h>
#pragma pop_macro("USE_MUSA")
