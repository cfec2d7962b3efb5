#include "port/rules.h"

#include <stdlib.h>

enum { TOKEN_LIMIT = 64 };

typedef struct {
    const char *at;
    const char *end;
} span;

static size_t span_length(span text) {
    return (size_t)(text.end - text.at);
}

static bool is_space(char c) {
    return c == ' ' || c == '\t';
}

static span trim(span text) {
    while (text.at < text.end && is_space(*text.at)) {
        text.at++;
    }
    while (text.at < text.end && is_space(text.end[-1])) {
        text.end--;
    }
    return text;
}

/* A lexer for a piece from the middle of a line, where # starts no directive. */
static ada_lexer lex(span text) {
    return (ada_lexer){.at = text.at, .end = text.end};
}

/* The first "=>" outside a string, or NULL. */
static const char *find_arrow(span text) {
    bool in_string = false;
    for (const char *c = text.at; c + 1 < text.end; c++) {
        if (!in_string && c[0] == '=' && c[1] == '>') {
            return c;
        }
        in_string = in_string != (*c == '"');
        c += in_string && *c == '\\';
    }
    return NULL;
}

/* Counts the tokens. Refuses code that would swallow the source around it. */
static const char *check_code(span code, size_t *count) {
    ada_lexer lexer = lex(code);
    for (*count = 0;; ++*count) {
        const char *gap = lexer.at;
        ada_token token = ada_lexer_next(&lexer);
        if (span_length(trim((span){gap, token.text}))) {
            return "a rule cannot hold a comment; put it on a line of its own, after #";
        }
        if (token.kind == ADA_TOKEN_END) {
            return NULL;
        }
        if (token.punct == '\\') {
            return "a rule takes one line, and cannot hold a backslash outside a string";
        }
        if (token.punct == '#') {
            return "a rule cannot hold #; comments take a line of their own, and headers are "
                   "renamed by 'include OLD => NEW'";
        }
        if (token.kind == ADA_TOKEN_STRING) {
            /* The byte after the code is a space, = or a line end: a closed string stops short. */
            ada_lexer probe = lex((span){token.text, code.end + 1});
            if (ada_lexer_next(&probe).length != token.length || probe.unclosed) {
                return "a quote is not closed";
            }
        }
    }
}

static const char *check_header(span *name) {
    if (span_length(*name) > 2 && ((*name->at == '<' && name->end[-1] == '>') ||
                                   (*name->at == '"' && name->end[-1] == '"'))) {
        *name = (span){name->at + 1, name->end - 1};
    }
    for (const char *c = name->at; c < name->end; c++) {
        if (strchr("<>\"\\#", *c)) {
            return "a header's name cannot hold <, >, \", # or a backslash";
        }
    }
    return span_length(*name) ? NULL : "'include' needs a header on each side of '=>'";
}

/* Fills `rule` from a line that it may cut up, and that has one more byte after it. Returns what is
 * wrong with the line, or NULL. */
static const char *parse(char *line, size_t length, ada_rule *rule) {
    size_t keyword = strcspn(line, " \t");
    keyword = keyword < length ? keyword : length;
    bool keep = ada_text_in(line, keyword, "keep");
    rule->header = ada_text_in(line, keyword, "include");
    if (!keep && !rule->header && !ada_text_in(line, keyword, "replace")) {
        return "a rule starts with 'replace', 'include' or 'keep'";
    }
    span rest = {line + keyword, line + length};
    const char *arrow = keep ? rest.end : find_arrow(rest);
    if (!arrow) {
        return "'=>' is missing between the old text and the new";
    }
    span from = trim((span){rest.at, arrow});
    span to = trim((span){keep ? rest.end : arrow + 2, rest.end});
    size_t unused;
    const char *fault = rule->header ? check_header(&from) : check_code(from, &rule->token_count);
    fault = fault ? fault : rule->header ? check_header(&to) : check_code(to, &unused);
    if (fault) {
        return fault;
    }
    rule->first = rule->header ? (ada_token){.text = from.at, .length = span_length(from)}
                               : ada_lexer_peek(lex(from));
    if (keep && (rule->token_count != 1 || rule->first.kind != ADA_TOKEN_WORD)) {
        return "'keep' takes one name; to keep a header, write 'include NAME => NAME'";
    }
    if (!rule->header && (!rule->token_count || rule->token_count > TOKEN_LIMIT)) {
        return "'replace' needs from 1 to 64 tokens before '=>'";
    }
    line[from.end - line] = line[to.end - line] = '\0';
    rule->to = keep ? NULL : to.at;
    return NULL;
}

static ada_status add_line(ada_rules *self, span line, const char **fault) {
    size_t length = span_length(line);
    if (memchr(line.at, '\0', length)) {
        *fault = "the file holds a NUL byte; save it as UTF-8";
        return ADA_BAD_RULE;
    }
    if (!length || *line.at == '#') {
        return ADA_OK;
    }
    ada_rule rule = {.line = malloc(length + 2), .serial = ADA_ITEM_COUNT(self->list, ada_rule)};
    if (!rule.line) {
        return ADA_NO_MEMORY;
    }
    memcpy(mempcpy(rule.line, line.at, length), " ", 2);
    *fault = parse(rule.line, length, &rule);
    if (*fault || !ada_buffer_add(&self->list, &rule, sizeof rule)) {
        free(rule.line);
        return *fault ? ADA_BAD_RULE : ADA_NO_MEMORY;
    }
    return ADA_OK;
}

static int compare_first(const ada_rule *rule, bool header, const char *text, size_t length) {
    return rule->header != header
               ? rule->header - header
               : ada_text_compare(rule->first.text, rule->first.length, text, length);
}

/* Rules with the same first token are in the order in which they are tried. */
static int by_precedence(const void *left, const void *right) {
    const ada_rule *a = left;
    const ada_rule *b = right;
    int order = compare_first(a, b->header, b->first.text, b->first.length);
    if (order) {
        return order;
    }
    bool before =
        a->token_count != b->token_count ? a->token_count > b->token_count : a->serial > b->serial;
    return before ? -1 : 1;
}

static void truncate_rules(ada_rules *self, size_t count) {
    for (size_t i = count; i < ADA_ITEM_COUNT(self->list, ada_rule); i++) {
        free(ADA_ITEMS(self->list, ada_rule)[i].line);
    }
    self->list.length = count * sizeof(ada_rule);
    self->list.failed = false;
}

ada_status ada_rules_read(ada_rules *self, const char *text, size_t length, ada_rule_error *error) {
    if (length > ADA_SOURCE_LIMIT) {
        return ADA_TOO_LARGE;
    }
    size_t before = ADA_ITEM_COUNT(self->list, ada_rule);
    const char *end = text + length;
    const char *at = text + ada_bom_length(text, length);
    for (size_t number = 1; at < end; number++) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r') {
            stop++;
        }
        const char *fault = NULL;
        ada_status status = add_line(self, trim((span){at, stop}), &fault);
        if (status != ADA_OK) {
            if (error && fault) {
                *error = (ada_rule_error){number, fault};
            }
            truncate_rules(self, before);
            return status;
        }
        at = stop + (ada_text_starts(stop, (size_t)(end - stop), "\r\n") ? 2 : stop < end);
    }
    if (self->list.length) {
        qsort(self->list.data, ADA_ITEM_COUNT(self->list, ada_rule), sizeof(ada_rule),
              by_precedence);
    }
    return ADA_OK;
}

void ada_rules_free(ada_rules *self) {
    truncate_rules(self, 0);
    ada_buffer_free(&self->list);
}

const ada_rule *ada_rules_at(const ada_rules *self, size_t index) {
    bool there = index < ADA_ITEM_COUNT(self->list, ada_rule);
    return there ? ADA_ITEMS(self->list, ada_rule) + index : NULL;
}

/* The index of the first rule that does not sort before this first token. */
static size_t first_candidate(const ada_rules *self, bool header, const char *text, size_t length) {
    size_t low = 0;
    for (size_t high = ADA_ITEM_COUNT(self->list, ada_rule); low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_first(ada_rules_at(self, middle), header, text, length) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Holds if the rule's tokens after the first are what `ahead` gives, and then moves `end`. */
static bool rest_matches(const ada_rule *rule, ada_lexer ahead, const char **end) {
    const char *rest = ada_token_end(rule->first);
    ada_lexer pattern = lex((span){rest, rest + strlen(rest)});
    for (size_t i = 1; i < rule->token_count; i++) {
        char room[ADA_SPELLING_LIMIT];
        ada_token wanted = ada_lexer_next(&pattern);
        ada_token found = ada_token_spelling(ada_lexer_next(&ahead), room);
        if (ada_text_compare(found.text, found.length, wanted.text, wanted.length) != 0) {
            return false;
        }
    }
    *end = ahead.at;
    return true;
}

const ada_rule *ada_rules_match(const ada_rules *self, ada_token token, const ada_lexer *ahead,
                                const char **end) {
    const ada_rule *rule;
    for (size_t i = first_candidate(self, false, token.text, token.length);
         (rule = ada_rules_at(self, i)); i++) {
        if (compare_first(rule, false, token.text, token.length)) {
            break;
        }
        if (rest_matches(rule, *ahead, end)) {
            return rule;
        }
    }
    return NULL;
}

const ada_rule *ada_rules_match_header(const ada_rules *self, const char *name, size_t length) {
    const ada_rule *rule = ada_rules_at(self, first_candidate(self, true, name, length));
    return rule && !compare_first(rule, true, name, length) ? rule : NULL;
}
