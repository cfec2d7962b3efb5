#include "torchada.h"

#include <errno.h>
#include <string.h>

const char *ada_status_text(ada_status status) {
#define TEXT(name, text) text,
    static const char *const texts[] = {ADA_STATUSES(TEXT)};
    if (status == ADA_SYSTEM) {
        return strerror(errno);
    }
    return (size_t)status < sizeof texts / sizeof texts[0] ? texts[status] : "unknown status";
}
