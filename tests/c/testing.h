/* cmocka, after the headers that it needs. */
#ifndef ADA_TESTING_H
#define ADA_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
