/* The state of one pass over one source.
 *
 * pass.c reads tokens and hands the few that matter to handlers, such as those of words.c. They
 * look back through `recent` and ahead through copies of the lexer, and act through edit.c. */
#ifndef ADA_PORT_STATE_H
#define ADA_PORT_STATE_H

#include "base/findings.h"
#include "base/words.h"
#include "names/names.h"
#include "port/conditions.h"
#include "port/filter.h"
#include "port/numbers.h"
#include "port/outline.h"
#include "port/pastes.h"
#include "port/rules.h"
#include "port/sdk.h"
#include "port/survey.h"

struct ada_porter {
    ada_filter filter;
    ada_filter without_cutlass; /* for a project with its own copy, which is full of its names */
    ada_rules rules;
    ada_sdk sdk;
    ada_numbers numbers; /* for source that no build of ours compiles */
    bool every_token;    /* a rule starts with something that the filter cannot hold */
};

/* Text that takes the place of so many bytes of a source. */
typedef struct {
    const char *at, *text;
    size_t removed;
} ada_edit;

/* Who wants the result, which decides what becomes of PTX. */
typedef enum {
    ADA_PTX_ALONE, /* it has to include the headers itself */
    ADA_PTX_CHECKING,
    ADA_PTX_FOR_HOST, /* asm stays */
    ADA_PTX_BUILDING,
    /* The steps of survey.h, for a build that has ADA_USES_PTX_MACROS. */
    ADA_PTX_SURVEYING,
    ADA_PTX_SURVEYED,
} ada_ptx_stage;

typedef struct {
    ada_ptx_stage stage;
    size_t depth; /* of the source, below the folder that has the headers' */
    const ada_survey *survey;
} ada_ptx_mode;

/* What a build knows beyond one file. */
typedef struct {
    ada_numbers numbers;
    bool has_prelude;         /* the driver compiles the result */
    bool in_torch_scope;      /* another file of the unit has brought in PyTorch's names */
    bool has_no_own_names;    /* the unit uses PyTorch, and none of its files has such a name */
    bool relocatable;         /* device code is linked across files */
    bool per_thread;          /* a launch on stream 0 goes to the thread's own stream */
    const ada_pastes *pastes; /* merged from all its files; NULL for this one's alone */
    const ada_buffer *spaces; /* of ada_edit, for all its files: see spaces.h; or NULL */
    ada_ptx_mode ptx;
} ada_port_mode;

/* What a source relies on. */
#define ADA_USES_VERSION 1U /* a version macro */
#define ADA_USES_ARCH 2U    /* the value of __CUDA_ARCH__ */
#define ADA_USES_ARCH_LIST 4U
#define ADA_USES_CUDA_HEADER 8U
#define ADA_USES_TORCH 16U
#define ADA_USES_TORCH_FUNCTIONS 32U /* torch_musa's MUSAFunctions.h, which it may not include */
#define ADA_USES_PRELUDE 64U         /* the macros of driver/prelude.inc */
#define ADA_USES_COMPUTED 128U       /* #include MACRO */
#define ADA_USES_HIDDEN_LOOKUP 256U  /* any search for a header that its text does not settle */
#define ADA_USES_TORCH_CUDA 512U     /* one of torch's headers for CUDA */
#define ADA_USES_OPENMP 1024U
#define ADA_USES_SIDES 2048U /* __CUDA_ARCH__ in any way, so that the two passes may differ */
#define ADA_USES_PROFILER_NAMES 4096U /* the header of NVTX for the runtime */
#define ADA_USES_PTX_MACROS 8192U     /* asm statements that macros put together */
#define ADA_USES_PTX_HEADERS 16384U   /* it includes them itself, as the output of a port does */

/* Each stands for a header of include/torchada/cuda. */
#define ADA_USES_WMMA (1U << 16U)
#define ADA_USES_SEGMENTED_SORT (1U << 18U)
#define ADA_USES_RTC (1U << 22U)
#define ADA_USES_TORCH_BACKEND (1U << 23U)
#define ADA_USES_RUNTIME (1U << 24U)
#define ADA_USES_DRIVER (1U << 25U)
#define ADA_USES_ENTRY_POINTS (1U << 26U)
#define ADA_USES_NEWER_FORMS (1U << 27U)
#define ADA_USES_BLAS (1U << 28U)
#define ADA_USES_LOOKUP (1U << 29U)
#define ADA_USES_TORCH_CARDS (1U << 30U)
#define ADA_USES_TENSOR_MAPS (1U << 31U)
#define ADA_USES_CONVERSIONS (1023U << 22U | ADA_USES_SEGMENTED_SORT | ADA_USES_WMMA)

/* What one file shows about names such as kCUDA helps with the others of its unit. */
#define ADA_USES_BARE_DEVICE (1U << 17U) /* a kCUDA with no qualifier has stayed */
#define ADA_USES_TORCH_SCOPE (1U << 19U)
#define ADA_USES_OWN_NAMES (1U << 20U)
#define ADA_USES_UNSURE_NAMES (1U << 21U)

struct ada_result {
    const char *text;
    size_t length;
    bool changed;
    ada_buffer output;
    ada_buffer includes; /* of ada_include */
    ada_findings findings;
    ada_pastes pastes;
    unsigned uses;
    unsigned spares;    /* a bit for each family of spares.h that it calls */
    unsigned ptx_needs; /* see ptx/emitter.h */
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
    const ada_port_mode *mode;
    ada_port_options options;
    ada_result *result;
    const char *source;
    const char *copied; /* the source before this is in the output */
    bool native;        /* MUSA source: only its includes are read */
    ada_lexer lexer;    /* just after the present token */
    ada_history *recent;
    ada_history code, directive; /* neither is the other's context */
    ada_conditions conditions;
    ada_conditions unasked; /* for check: a build in which the project turns nothing on */
    ada_buffer scratch;
    ada_buffer edits; /* those that wait for their place, the nearest last */
    ada_words pool;
    ada_buffer pasted; /* of ada_pasted_name: a second pass renames these words */
    size_t pasted_done;
    bool every_token;
    ada_lexer definition; /* just before the name of the macro that is being defined */

    bool in_define, in_condition;
    bool loading; /* the statement calls dlopen or its kin */

    /* What the source has shown so far. */
    bool includes_torch;
    bool includes_libcudacxx;
    bool in_torch_scope; /* PyTorch's names may appear unqualified */
    bool cutlass_asked, cutlass_own;
    bool dlpack_asked, dlpack_own;
    bool told_wmma;
    struct {
        bool asked;
        bool has_own; /* variable called warpSize */
    } warps;
    bool reads_properties;
    uint64_t own_names[ADA_OWN_NAMES]; /* hashes of PyTorch-like names that it declares itself */
    size_t own_name_count;
    ada_buffer kept; /* the CUDA names that it has defined for itself; see lookup.h */
    struct {
        bool asked, any;
        ada_buffer waiting,
            varying; /* of ada_token: its functions with barriers, and with threadIdx */
        const char *read_until, *counted;
        size_t line_ends; /* before `counted` */
    } barriers;
    struct {
        ada_ptx_scope scope;
        const char *read_until; /* the end of the last asm statement, or NULL */
        uint64_t hash_of_source;
    } ptx;
    ada_outline outline; /* read on demand */
    struct {
        ada_lexer lexer; /* it follows on demand */
        size_t depth;
    } braces;
} ada_pass;

static inline const ada_outline *ada_pass_outline(ada_pass *self) {
    if (!self->outline.is_read) {
        ada_outline_read(&self->outline, self->source, (size_t)(self->lexer.end - self->source));
    }
    return &self->outline;
}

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

/* Holds if the present word stands just after a directive in `list`. */
static inline bool ada_pass_follows(const ada_pass *self, const char *list) {
    return self->lexer.in_directive && self->recent->count == 2 &&
           ada_token_in(ada_pass_back(self, 1), list);
}

/* Holds if the source asks whether the present word is a macro, and not for its value. */
static inline bool ada_pass_is_asked_about(const ada_pass *self) {
    size_t distance = ada_pass_back(self, 1).punct == '(' ? 2 : 1;
    return ada_token_in(ada_pass_back(self, distance), "defined") ||
           ada_pass_follows(self, "ifdef ifndef elifdef elifndef");
}

static inline bool ada_pass_is_being_defined(const ada_pass *self) {
    return ada_pass_follows(self, "define undef");
}

#endif
