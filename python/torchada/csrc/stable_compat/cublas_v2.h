// For sources that are not ported, such as .mu files.
#include <mublas.h>
