#include "pysource/names_musa.h"

#include "pysource/lexer.h"

#include <string.h>
#include <strings.h>

/* Holds if "musa", in any case, is one of the parts that underscores divide the name into. */
static bool is_musa_name(const char *name, const char *end) {
    while (name < end) {
        const char *underscore = memchr(name, '_', (size_t)(end - name));
        const char *stop = underscore ? underscore : end;
        if (stop - name == 4 && strncasecmp(name, "musa", 4) == 0) {
            return true;
        }
        name = underscore ? underscore + 1 : end;
    }
    return false;
}

/* Holds if the string's text is `word`, alone or before a colon. */
static bool string_is(ada_pytoken token, const char *word) {
    const char *end = token.text + token.length;
    const char *text = token.text;
    while (*text != '"' && *text != '\'') {
        text++;
    }
    char quote = *text++;
    size_t length = strlen(word);
    return (size_t)(end - text) > length && memcmp(text, word, length) == 0 &&
           (text[length] == quote || text[length] == ':');
}

bool ada_pysource_names_musa(const char *source, size_t length) {
    ada_pylexer lexer = {source, source + length, 0};
    for (;;) {
        ada_pytoken token = ada_pylexer_next(&lexer);
        if (token.kind == ADA_PYTOKEN_END) {
            return false;
        }
        if (token.kind == ADA_PYTOKEN_WORD && is_musa_name(token.text, token.text + token.length)) {
            return true;
        }
        if (token.kind == ADA_PYTOKEN_STRING &&
            (string_is(token, "musa") || string_is(token, "torch_musa"))) {
            return true;
        }
    }
}
