#include "driver/gcc_only.h"

#include "base/words.h"

#include <string.h>

static const struct {
    char text[56];
    bool negated_too;
} options[] = {
#define ONLY(text) {text, false},
#define BOTH(text) {text, true},
#include "driver/gcc_only.def"
};

/* One that ends in = or - stands for all of its values. */
static bool matches(const char *known, const char *given) {
    const char *rest = ada_after(given, known);
    return rest && (!*rest || (rest > given && strchr("=-", rest[-1])));
}

bool ada_is_gcc_only(const char *option) {
    const size_t lead = strlen("-f");
    if (strlen(option) < lead) {
        return false;
    }
    const char *name = option + lead;
    const char *affirmed = ada_after(name, "no-");
    for (size_t i = 0; i < ADA_COUNT(options); i++) {
        const char *known = options[i].text;
        if (memcmp(known, option, lead) == 0 &&
            (matches(known + lead, name) ||
             (affirmed && options[i].negated_too && matches(known + lead, affirmed)))) {
            return true;
        }
    }
    return false;
}
