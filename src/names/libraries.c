#include "names/libraries.h"

#include "base/buffer.h"
#include "base/text.h"

static const struct {
    const char *cuda, *musa;
} libraries[] = {
#define LIBRARY(cuda, musa) {#cuda, #musa},
#define KEPT_LIBRARY(name) {name, name},
#include "names/libraries.def"
};

const char *ada_libraries_find(const char *name, size_t length) {
    for (size_t i = 0; i < ADA_COUNT(libraries); i++) {
        if (ada_text_in(name, length, libraries[i].cuda)) {
            return libraries[i].musa;
        }
    }
    return NULL;
}
