#include "cli/json.h"

/* The length of the valid UTF-8 character at `c`, which is not ASCII; or 0. */
static size_t character_length(const unsigned char *c) {
    size_t length = *c >= 0xF5 ? 0 : *c >= 0xF0 ? 4 : *c >= 0xE0 ? 3 : *c >= 0xC2 ? 2 : 0;
    /* These bounds rule out overlong forms, surrogates and what lies past U+10FFFF. */
    unsigned low = *c == 0xE0 ? 0xA0 : *c == 0xF0 ? 0x90 : 0x80;
    unsigned high = *c == 0xED ? 0x9F : *c == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF) {
        if (c[i] < low || c[i] > high) {
            return 0;
        }
    }
    return length;
}

void ada_json_print_string(FILE *out, const char *before, const char *text) {
    fprintf(out, "%s\"", before);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        size_t length = *c < 0x80 ? 1 : character_length(c);
        if (*c == '"' || *c == '\\') {
            fprintf(out, "\\%c", *c);
        } else if (*c < ' ' || !length) {
            fprintf(out, "\\u%04x", length ? *c : 0xFFFDU);
        } else {
            fwrite_unlocked(c, 1, length, out);
        }
        c += length ? length : 1;
    }
    fputc('"', out);
}
