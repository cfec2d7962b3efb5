/* The diagnostics about one file, and the list of all their kinds. */
#ifndef ADA_BASE_FINDINGS_H
#define ADA_BASE_FINDINGS_H

#include "base/buffer.h"
#include "torchada.h"

/* Name, stable id, usual level, and what to do about it. docs/diagnostics.md explains each. */
#define ADA_FINDING_KINDS(X)                                                                     \
    X(NO_COUNTERPART, "no-counterpart", ERROR, "guard or replace what MUSA does not have")       \
    X(SDK_MISSING, "sdk-missing", ERROR, "replace the name, or use a newer MUSA SDK")            \
    X(PTX, "ptx", ERROR, "write the inline PTX in C++, unless it never runs")                    \
    X(NOT_TEXT, "not-text", ERROR, "save the file as UTF-8")                                     \
    X(NVML, "nvml", WARNING, "start the program with `torchada run`")                            \
    X(NVIDIA_PACKAGE, "nvidia-package", ERROR, "make the NVIDIA-only package optional")          \
    X(TORCH_CUDA_GAP, "torch-cuda-gap", ERROR, "avoid this part of torch.cuda")                  \
    X(UNKNOWN_ASM, "unknown-asm", WARNING, "see whether the macro holds PTX")                    \
    X(WMMA, "wmma", WARNING, "check the fragment shapes and types against the card's")           \
    X(WARP_WIDTH, "warp-width", WARNING, "check the kernel on cards with warps of 128 threads")  \
    X(VERSION_GUARD, "version-guard", WARNING, "check that the branch for old toolkits will do") \
    X(DEPENDENT_LAUNCH, "dependent-launch", WARNING, "nothing, unless the kernels must overlap") \
    X(PASTED_NAME, "pasted-name", WARNING, "write the name whole, or add a rule")                \
    X(QUOTED_NAME, "quoted-name", WARNING, "write the string out, if anything reads it")         \
    X(OWN_DEFINITION, "own-definition", WARNING, "add a `keep` rule, if other files need it")    \
    X(CAPABILITY, "capability", WARNING, "build under `torchada run`, or allow for MUSA's")      \
    X(DEFAULT_STREAM, "default-stream", WARNING, "put the launch's arguments in parentheses")    \
    X(ENCODING, "encoding", WARNING, "save the file as UTF-8")                                   \
    X(DYNAMIC_NAME, "dynamic-name", WARNING, "put the MUSA name in the string")                  \
    X(RUNTIME_SOURCE, "runtime-source", WARNING, "port the text that is compiled at run time")   \
    X(AMBIGUOUS_NAME, "ambiguous-name", WARNING, "qualify the name, or add a rule")              \
    X(AMBIGUOUS_INCLUDE, "ambiguous-include", WARNING, "pass the build's -I folders")            \
    X(UNCLOSED, "unclosed", WARNING, "close the comment or the raw string")                      \
    X(NOT_FOLLOWED, "not-followed", WARNING, "port what the link leads to separately")           \
    X(NOT_KEPT, "not-kept", WARNING, "make the links, or set the attributes, again")             \
    X(CUDA_AVAILABLE, "cuda-available", WARNING, "nothing, if it is started by `torchada run`")  \
    X(DEVICE_TYPE, "device-type", WARNING, "nothing, if it is started by `torchada run`")        \
    X(TORCHSCRIPT, "torchscript", WARNING, "decide about the device outside TorchScript")        \
    X(CUDA_VERSION, "cuda-version", WARNING, "allow for torch.version.cuda being None")

typedef enum {
#define ADA_FINDING_NAME(name, id, level, fix) ADA_FIND_##name,
    ADA_FINDING_KINDS(ADA_FINDING_NAME) ADA_FINDING_KIND_COUNT
#undef ADA_FINDING_NAME
} ada_finding_kind;

typedef struct {
    const char *id;
    ada_level level;
    const char *fix;
} ada_finding_info;

extern const ada_finding_info ada_finding_infos[ADA_FINDING_KIND_COUNT];

const char *ada_level_name(ada_level level);

enum { ADA_EXCERPT_LIMIT = 120 };

typedef struct {
    ada_diagnostic diagnostic;
    ada_finding_kind kind;
    size_t offset;
    char excerpt[ADA_EXCERPT_LIMIT + 1]; /* its line, or the part of it around the offset */
    uint8_t caret;                       /* the offset in that */
} ada_finding;

/* A zeroed one is empty. `list.failed` says that memory ran out. */
typedef struct {
    ada_buffer list;
} ada_findings;

/* Adds a finding at a byte offset of the source. Its level is the kind's, or `ceiling` if that is
 * lower. The message is the quoted subject, a space and `text`. */
void ada_findings_add(ada_findings *self, ada_finding_kind kind, ada_level ceiling, size_t offset,
                      const char *subject, size_t subject_length, const char *text);

/* Sorts the findings, gives them lines and columns, and drops repeats within a line. */
void ada_findings_locate(ada_findings *self, const char *source, size_t length);

/* NULL past the last. */
const ada_finding *ada_findings_at(const ada_findings *self, size_t index);

/* Adds two lines to `out`: the finding's line of source, and a caret under its place. */
void ada_finding_show_place(const ada_finding *self, ada_buffer *out);

void ada_findings_free(ada_findings *self);

#endif
