/* Comes after each of the SDK's main headers, and adds what the source uses of that part. The SDK
 * is not read any sooner, so the source's own settings still come first. */

#ifdef __cplusplus
extern "C++" {
#endif

#if defined(TORCHADA_USES_RUNTIME) && defined(MUSART_VERSION)
#include "runtime.h"
#endif

#if defined(TORCHADA_USES_DRIVER) && (defined(MUSA_VERSION) || defined(TORCHADA_USES_ENTRY_POINTS))
#include "driver.h"
#endif

#if defined(TORCHADA_USES_NEWER_FORMS) && defined(MUSART_VERSION)
#include "newer_forms.h"
#endif

#ifdef TORCHADA_USES_ENTRY_POINTS
#include "entry_points.h"
#endif

#if defined(TORCHADA_USES_TENSOR_MAPS) && defined(MUSA_VERSION) && TORCHADA_RELEASE(0) >= 12000
#include "tensor_maps.h"
#endif

#if defined(TORCHADA_USES_RTC) && defined(TORCHADA_SAW_RTC)
#include "rtc.h"
#endif

#if defined(TORCHADA_USES_BLAS) && defined(TORCHADA_SAW_BLAS)
#include "blas.h"
#endif

#ifdef __cplusplus
}
#endif
