#include "pysource/musa_use.h"

#include "base/text.h"
#include "pysource/lexer.h"

#include <string.h>
#include <strings.h>

enum { REMEMBERED_NAMES = 16 };

/* What one logical line holds. */
typedef struct {
    ada_pytoken first;
    bool assigns;
    bool has_musa_string;
    bool has_other_string;
    bool names_device; /* in a word such as `device` or `dev0` */
    bool makes_text;   /* with str() */
    bool reads_type;   /* `.type`, or a name that was assigned that */
    int comparisons;
} statement;

typedef struct {
    ada_musa_use use;
    bool compares_device;
    ada_pytoken before[2]; /* the last token, and the one before it */
    ada_pytoken type_names[REMEMBERED_NAMES];
    size_t type_name_count;
    statement line;
} reader;

static bool is(ada_pytoken token, const char *words) {
    return token.length && ada_text_in(token.text, token.length, words);
}

/* Holds if `part`, in any case, is one of the parts that underscores divide the name into. With
 * `whole` false, it may be the start of one. */
static bool name_has(ada_pytoken name, const char *part, bool whole) {
    const char *end = name.text + name.length;
    size_t wanted = strlen(part);
    for (const char *at = name.text; at < end;) {
        const char *underscore = memchr(at, '_', (size_t)(end - at));
        size_t length = (size_t)((underscore ? underscore : end) - at);
        if ((whole ? length == wanted : length >= wanted) && strncasecmp(at, part, wanted) == 0) {
            return true;
        }
        at = underscore ? underscore + 1 : end;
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

static bool holds_a_type(const reader *self, ada_pytoken name) {
    for (size_t i = 0; i < REMEMBERED_NAMES && i < self->type_name_count; i++) {
        ada_pytoken known = self->type_names[i];
        if (ada_text_compare(known.text, known.length, name.text, name.length) == 0) {
            return true;
        }
    }
    return false;
}

static void read_word(reader *self, ada_pytoken word) {
    statement *line = &self->line;
    self->use.has_path |= name_has(word, "musa", true);
    line->names_device |= name_has(word, "dev", false);
    line->makes_text |= is(word, "str");
    line->reads_type = line->reads_type ||
                       ((is(word, "type") && is(self->before[0], ".")) || holds_a_type(self, word));
    /* The `in` of a loop compares nothing. */
    line->comparisons += (int)is(word, "in match get startswith") - (int)is(word, "for");
}

static void read_string(reader *self, ada_pytoken string) {
    bool is_musa = string_is(string, "musa");
    bool is_attribute = is_musa && is(self->before[0], ",") && is(self->before[1], "torch");
    self->use.has_path = self->use.has_path || is_attribute || string_is(string, "torch_musa");
    self->use.has_string |= is_musa;
    self->line.has_musa_string |= is_musa;
    self->line.has_other_string = self->line.has_other_string || !is_musa;
}

static void read_operator(reader *self, ada_pytoken sign) {
    bool is_equality = is(sign, "=") && is(self->before[0], "= !");
    bool looks_up = is(sign, "]") && is(self->before[0], "type");
    self->line.comparisons += is_equality || looks_up;
    self->line.assigns =
        self->line.assigns || (is(sign, "=") && self->before[0].text == self->line.first.text);
}

static void end_statement(reader *self) {
    const statement *line = &self->line;
    bool with_musa = line->has_musa_string && (line->names_device || line->reads_type);
    bool spells_device = line->reads_type || (line->makes_text && line->names_device);
    bool with_unknown = spells_device && !line->has_other_string;
    self->compares_device =
        self->compares_device || (line->comparisons > 0 && (with_musa || with_unknown));
    if (line->assigns && is(self->before[0], "type") && is(self->before[1], ".")) {
        self->type_names[self->type_name_count++ % REMEMBERED_NAMES] = line->first;
    }
    self->line = (statement){0};
}

/* What follows `if x:` on its line is another statement. */
static bool ends_condition(const reader *self, ada_pytoken sign, const ada_pylexer *lexer) {
    return is(sign, ":") && !lexer->open_brackets && is(self->line.first, "if elif while");
}

/* Most sources never mention MUSA, and this is much quicker than lexing them. */
static bool mentions_musa(const char *source, size_t length) {
    for (size_t i = 3; i < length; i++) {
        if (ada_lower(source[i - 2]) == 'u' && ada_lower(source[i - 3]) == 'm' &&
            strncasecmp(source + i - 1, "sa", 2) == 0) {
            return true;
        }
    }
    return false;
}

ada_musa_use ada_pysource_musa_use(const char *source, size_t length) {
    reader self = {0};
    if (!mentions_musa(source, length)) {
        return self.use;
    }
    ada_pylexer lexer = {source, source + length, 0};
    ada_pytoken token;
    do {
        token = ada_pylexer_next(&lexer);
        self.line.first = self.line.first.text ? self.line.first : token;
        if (token.kind == ADA_PYTOKEN_WORD) {
            read_word(&self, token);
        } else if (token.kind == ADA_PYTOKEN_STRING) {
            read_string(&self, token);
        } else if (token.kind == ADA_PYTOKEN_OPERATOR && !ends_condition(&self, token, &lexer)) {
            read_operator(&self, token);
        } else {
            end_statement(&self);
        }
        self.before[1] = self.before[0];
        self.before[0] = token;
    } while (token.kind != ADA_PYTOKEN_END);
    self.use.compares = self.use.has_string && self.compares_device;
    return self.use;
}
