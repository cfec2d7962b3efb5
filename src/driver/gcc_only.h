/* The host's options that mcc, which is clang 14, would refuse. */
#ifndef ADA_DRIVER_GCC_ONLY_H
#define ADA_DRIVER_GCC_ONLY_H

#include <stdbool.h>

bool ada_is_gcc_only(const char *option);

#endif
