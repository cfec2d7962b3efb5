// For sources that are not ported, such as .mu files.
#include <mublas.h>

#define cublasHandle_t mublasHandle_t
