// For sources that are not ported, such as .mu files.
#include <musa_runtime.h>
