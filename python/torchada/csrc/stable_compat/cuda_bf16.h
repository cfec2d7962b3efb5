// For sources that are not ported, such as .mu files.
#include <musa_bf16.h>

using __nv_bfloat16 = __mt_bfloat16;
using __nv_bfloat162 = __mt_bfloat162;
