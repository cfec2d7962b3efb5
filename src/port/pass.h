/* One pass over one source: its state, and what the files that make up the porter share.
 *
 * pass.c reads tokens and hands the few that matter to words.c, scopes.c, directives.c, ptx.c and
 * hazards.c. Those look back through `recent` and ahead through copies of the lexer. */
#ifndef ADA_PORT_PASS_H
#define ADA_PORT_PASS_H

#include "base/findings.h"
#include "names/names.h"
#include "port/conditions.h"
#include "port/filter.h"
#include "port/rules.h"
#include "port/sdk.h"

struct ada_porter {
    ada_filter filter;
    ada_filter without_cutlass; /* for a project with its own copy, which is full of its names */
    ada_rules rules;
    ada_sdk sdk;
    bool every_token; /* a rule starts with something that the filter cannot hold */
};

struct ada_result {
    const char *text;
    size_t length;
    bool changed;
    ada_buffer output;
    ada_buffer includes; /* of ada_include */
    ada_findings findings;
};

enum { ADA_RECENT = 16, ADA_OWN_NAMES = 32 };

typedef struct {
    ada_token tokens[ADA_RECENT];
    size_t count;
    const char *erase_until;
} ada_history;

typedef struct {
    const ada_porter *porter;
    const ada_filter *filter;
    ada_port_options options;
    ada_result *result;
    const char *source;
    const char *copied; /* the source before this is in the output */
    bool native;        /* MUSA source: only its includes are read */
    ada_lexer lexer;    /* just after the present token */
    ada_history *recent;
    ada_history code, directive; /* neither is the other's context */
    ada_conditions conditions;
    ada_buffer scratch;

    bool in_define, in_condition;
    bool loading; /* the statement calls dlopen or its kin */

    /* What the source has shown so far. */
    bool includes_torch;
    bool includes_libcudacxx;
    bool in_torch_scope; /* PyTorch's names may appear unqualified */
    bool cutlass_asked, cutlass_own;
    bool told_warp_size, told_wmma;
    uint64_t own_names[ADA_OWN_NAMES]; /* hashes of PyTorch-like names that it declares itself */
    size_t own_name_count;
} ada_pass;

/* ---- pass.c ---- */

void ada_pass_run(ada_pass *self);

/* The token `distance` before the present one, which is 0; one of kind END if that is too far. */
static inline ada_token ada_pass_back(const ada_pass *self, size_t distance) {
    const ada_history *recent = self->recent;
    return distance < recent->count && distance < ADA_RECENT
               ? recent->tokens[(recent->count - 1 - distance) % ADA_RECENT]
               : (ada_token){.text = self->source};
}

static inline void ada_pass_remember(ada_pass *self, ada_token token) {
    self->recent->tokens[self->recent->count++ % ADA_RECENT] = token;
}

/* Puts `text` in the place of a token, and keeps the line ends inside it. Edits go from the start
 * of the source to its end: one that comes too late is ignored. */
void ada_pass_replace(ada_pass *self, ada_token token, const char *text);

/* Puts `text` in the place of the present token, and erases those that follow it up to `end`.
 * Comments, line ends and directives among them stay. */
void ada_pass_replace_until(ada_pass *self, const char *end, const char *text);

/* As ada_findings_add; but in a branch that MUSA does not compile, everything is a note. */
void ada_pass_report_up_to(ada_pass *self, ada_level ceiling, ada_finding_kind kind, const char *at,
                           ada_token subject, const char *text);

static inline void ada_pass_report(ada_pass *self, ada_finding_kind kind, const char *at,
                                   ada_token subject, const char *text) {
    ada_pass_report_up_to(self, ADA_ERROR, kind, at, subject, text);
}

/* ---- The handlers. `word` is the present token without its splices. ---- */

void ada_words_fill(ada_porter *porter);
void ada_words_port(ada_pass *self, ada_token word);

/* Reports a missing name or header, or one whose MUSA spelling the SDK lacks. */
void ada_words_check(ada_pass *self, const ada_name *name, const char *at, ada_token subject);

bool ada_words_has_own_cutlass(ada_pass *self);

/* How many names qualify the present word: 2 for `a::b::word`. */
size_t ada_scopes_qualifiers(const ada_pass *self);
void ada_scopes_port(ada_pass *self, ada_token word, const ada_name *name);
void ada_scopes_note_namespace(ada_pass *self, ada_token word);

void ada_directives_begin(ada_pass *self);
void ada_directives_end(ada_pass *self);
void ada_directives_probe(ada_pass *self, ada_token word);
ada_header_owner ada_directives_owner(const ada_pass *self, const char *name, bool angled);

void ada_ptx_port(ada_pass *self, ada_token word);

void ada_hazards_string(ada_pass *self, ada_token string);
void ada_hazards_paste(ada_pass *self);
void ada_hazards_loader(ada_pass *self, ada_token word);
void ada_hazards_runtime_source(ada_pass *self, ada_token word);
void ada_hazards_thirty_two(ada_pass *self, ada_token word);
void ada_hazards_thread_index(ada_pass *self, ada_token word);
void ada_hazards_warp_size(ada_pass *self, ada_token word);
void ada_hazards_wmma(ada_pass *self, ada_token word);

#endif
