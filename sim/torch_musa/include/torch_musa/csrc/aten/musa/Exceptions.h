#pragma once

#include <torch_musa/csrc/core/MUSAException.h>

#define AT_MUSA_CHECK(call) C10_MUSA_CHECK(call)
