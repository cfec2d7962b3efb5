/* Ports the macros of a command line. */
#ifndef ADA_DRIVER_DEFINES_H
#define ADA_DRIVER_DEFINES_H

#include "driver/recipe.h"
#include "driver/shadow.h"
#include "driver/unit.h"

/* Adds what a -D or a -U becomes to `options`, and what it relies on to the unit. Returns whether
 * that differs from the option as it was given. */
bool ada_defines_port(const ada_flag *flag, const ada_recipe *recipe, ada_unit *unit,
                      ada_shadow *shadow, ada_words *options);

#endif
