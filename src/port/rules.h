/* Users' rules: the reader of rule files, and the look-up. docs/porting.md gives the format. */
#ifndef ADA_PORT_RULES_H
#define ADA_PORT_RULES_H

#include "base/buffer.h"
#include "port/lexer.h"
#include "torchada.h"

typedef struct {
    bool header;     /* an `include` rule */
    char *line;      /* a copy, cut up, that the other members point into */
    const char *to;  /* NULL for `keep` */
    ada_token first; /* of the old text, which ends at a NUL; all of it for a header */
    size_t token_count;
    size_t serial;
} ada_rule;

/* A zeroed one is empty. */
typedef struct {
    ada_buffer list;
} ada_rules;

/* As ada_porter_add_rules. */
ada_status ada_rules_read(ada_rules *self, const char *text, size_t length, ada_rule_error *error);
void ada_rules_free(ada_rules *self);

/* NULL past the last. */
const ada_rule *ada_rules_at(const ada_rules *self, size_t index);

/* The longest rule, and of those the latest, that matches `token` and what `ahead` gives after it;
 * or NULL. `end` receives the end of the match. */
const ada_rule *ada_rules_match(const ada_rules *self, ada_token token, const ada_lexer *ahead,
                                const char **end);

const ada_rule *ada_rules_match_header(const ada_rules *self, const char *name, size_t length);

#endif
