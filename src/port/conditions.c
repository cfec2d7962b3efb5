#include "port/conditions.h"

#include "names/names.h"

#include <stdlib.h>

/* A source is built for the host, and for each generation of cards. */
enum { BUILDS = 1 + ADA_POSE_COUNT, EVERY_BUILD = (1U << (unsigned)BUILDS) - 1, DEPTH_LIMIT = 64 };

typedef struct {
    uint8_t outside; /* the builds that skip the whole #if */
    uint8_t settled; /* those that surely took an earlier branch */
} level;

typedef struct {
    bool known;
    int64_t number;
} value;

static const value unknown = {false, 0};

typedef struct {
    ada_lexer lexer;
    ada_token token;
    int64_t architecture;
    const ada_conditions *conditions;
    int depth;
    bool by_architecture; /* the result may differ between builds */
    bool lost;            /* something was not understood */
} parser;

static ada_token advance(parser *self) {
    ada_token token = self->token;
    if (token.kind != ADA_TOKEN_NEWLINE) {
        self->token = ada_lexer_next(&self->lexer);
    }
    return token;
}

static bool take(parser *self, char punct) {
    return self->token.punct == (uint8_t)punct && advance(self).punct;
}

static void close_bracket(parser *self, bool opened) {
    if (opened && !take(self, ')')) {
        self->lost = true;
    }
}

/* Holds for the macros of other platforms, and for those that MUSA lacks. */
static bool is_never_defined(ada_token word) {
    const ada_name *name = ada_names_find(word.text, word.length);
    return (name && name->kind == ADA_NAME_MISSING) ||
           ada_token_in(word, "USE_ROCM __HIPCC__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ "
                              "__HIP_DEVICE_COMPILE__ _WIN32 _MSC_VER");
}

static value macro_value(parser *self, ada_token word) {
    if (ada_token_in(word, "__CUDA_ARCH__")) {
        self->by_architecture = true;
        return (value){true, self->architecture};
    }
    if (self->conditions->device_source && ada_token_in(word, "__MUSACC__ __CUDACC__")) {
        return (value){true, 1};
    }
    const ada_name *name = ada_names_find(word.text, word.length);
    if (name && name->kind == ADA_NAME_VERSION) {
        return (value){true, ada_numbers_version(self->conditions->numbers, name)};
    }
    const bool is_own = !name && !ada_text_starts(word.text, word.length, "__");
    return (value){is_never_defined(word) || (is_own && self->conditions->no_own_macros), 0};
}

static value is_defined(parser *self, ada_token word) {
    value found = macro_value(self, word);
    /* A version macro is defined only once its header is included. */
    const ada_name *name = ada_names_find(word.text, word.length);
    found.known = found.known && !(name && name->kind == ADA_NAME_VERSION);
    return (value){found.known, found.number != 0};
}

static value number_value(ada_token token) {
    char digits[12] = "";
    if (token.length >= sizeof digits) {
        return unknown;
    }
    memcpy(digits, token.text, token.length);
    char *rest;
    int64_t number = strtoll(digits, &rest, 0);
    return (value){!rest[strspn(rest, "lL")], number};
}

static value expression(parser *self, int lowest);

static value operand(parser *self) {
    ada_token token = advance(self);
    if (token.punct == '!' || token.punct == '(') {
        value inner = expression(self, token.punct == '!' ? INT32_MAX : 1);
        close_bracket(self, token.punct == '(');
        return token.punct == '!' ? (value){inner.known, !inner.number} : inner;
    }
    if (token.kind == ADA_TOKEN_NUMBER) {
        return number_value(token);
    }
    self->lost = self->lost || token.kind != ADA_TOKEN_WORD;
    if (ada_token_in(token, "defined")) {
        bool bracketed = take(self, '(');
        value found = is_defined(self, advance(self));
        close_bracket(self, bracketed);
        return found;
    }
    if (!take(self, '(')) {
        return macro_value(self, token);
    }
    for (size_t open = 1; open && self->token.kind != ADA_TOKEN_NEWLINE;) {
        token = advance(self);
        open += (token.punct == '(') - (token.punct == ')');
    }
    return unknown;
}

typedef enum { OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, MORE, PLUS, MINUS, TIMES } action;

static const struct {
    char text[3];
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4},
                 {"<", 4},  {">", 4},  {"+", 5},  {"-", 5},  {"*", 6}};

static value apply(action what, value a, value b) {
    value result = {a.known && b.known, 0};
    int64_t x = a.number;
    int64_t y = b.number;
    if (what == OR || what == AND) {
        bool decisive = what == OR;
        bool decided = (a.known && (x != 0) == decisive) || (b.known && (y != 0) == decisive);
        return (value){decided || result.known, decided == decisive};
    }
    if (what == PLUS) {
        result.known = result.known && !__builtin_add_overflow(x, y, &result.number);
    } else if (what == MINUS) {
        result.known = result.known && !__builtin_sub_overflow(x, y, &result.number);
    } else if (what == TIMES) {
        result.known = result.known && !__builtin_mul_overflow(x, y, &result.number);
    } else {
        const bool truths[] = {[EQUAL] = x == y,
                               [UNEQUAL] = x != y,
                               [AT_MOST] = x <= y,
                               [AT_LEAST] = x >= y,
                               [LESS] = x<y, [MORE] = x> y};
        result.number = truths[what];
    }
    return result;
}

static value expression(parser *self, int lowest) {
    if (self->lost || self->depth == DEPTH_LIMIT) {
        self->lost = true;
        return unknown;
    }
    self->depth++;
    value left = operand(self);
    for (size_t i = 0; self->token.punct && !self->lost && i < ADA_COUNT(operators);) {
        size_t room = (size_t)(self->lexer.end - self->token.text);
        if (!ada_text_starts(self->token.text, room, operators[i].text)) {
            i++;
            continue;
        }
        if (operators[i].precedence < lowest) {
            break;
        }
        for (const char *c = operators[i].text; *c; c++) {
            advance(self);
        }
        left = apply((action)i, left, expression(self, operators[i].precedence + 1));
        i = 0;
    }
    self->depth--;
    return left;
}

/* Sorts the builds into those for which the condition surely holds, and surely fails. */
static void evaluate(const ada_conditions *conditions, ada_token name, ada_lexer rest,
                     uint8_t *holds, uint8_t *fails) {
    for (size_t build = 0; build < BUILDS; build++) {
        parser self = {.lexer = rest, .conditions = conditions};
        self.architecture = build ? ada_numbers_arch(conditions->numbers, build - 1) : 0;
        self.token = ada_lexer_next(&self.lexer);
        value result;
        if (ada_token_in(name, "if elif")) {
            result = expression(&self, 1);
        } else {
            result = is_defined(&self, advance(&self));
            result.number = result.number != ada_token_in(name, "ifndef elifndef");
        }
        if (result.known && !self.lost && self.token.kind == ADA_TOKEN_NEWLINE) {
            *(result.number ? holds : fails) |= self.by_architecture ? 1U << build : EVERY_BUILD;
        }
        if (!self.by_architecture) {
            return;
        }
    }
}

void ada_conditions_begin(ada_conditions *self, ada_token name, ada_lexer rest) {
    self->entering = self->closed;
    if (ada_token_in(name, "if ifdef ifndef")) {
        level opened = {self->closed, 0};
        ada_buffer_add(&self->outer, &opened, sizeof opened);
    } else if (!ada_token_in(name, "endif else elif elifdef elifndef")) {
        return;
    }
    if (!self->outer.length) {
        return;
    }
    level *top = ADA_ITEMS(self->outer, level) + ADA_ITEM_COUNT(self->outer, level) - 1;
    if (ada_token_in(name, "endif")) {
        self->entering = top->outside;
        self->outer.length -= sizeof *top;
        return;
    }
    self->closed = top->outside | top->settled;
    uint8_t fails = 0;
    if (!ada_token_in(name, "else")) {
        evaluate(self, name, rest, &top->settled, &fails);
    }
    self->entering = self->closed | fails;
}

void ada_conditions_end(ada_conditions *self) {
    self->closed = self->entering;
}

bool ada_conditions_closed(const ada_conditions *self) {
    return self->closed == EVERY_BUILD;
}

size_t ada_conditions_depth(const ada_conditions *self) {
    return ADA_ITEM_COUNT(self->outer, level);
}
