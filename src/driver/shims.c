#include "driver/shims.h"

#include "base/embed.h"
#include "base/file.h"
#include "base/sdk.h"
#include "driver/blas_calls.h"
#include "port/conversions.h"

#include <fcntl.h>

#define FOLDER "torchada/cuda/"

// clang-format off
#define HEADERS(X)                                                                         \
    X(after_sdk) X(blas) X(blas_attributes) X(blas_types) X(driver) X(entry_points)        \
    X(identity) X(newer_forms) X(lookup) X(lookup_api) X(rtc) X(runtime) X(tensor_maps)    \
    X(torch) X(torch_backend)
// clang-format on

#define EMBED(name) ADA_EMBED(ada_cuda_##name##_text, "../include/" FOLDER #name ".h")
HEADERS(EMBED)
EMBED(cub)
EMBED(segmented_sort)
EMBED(wmma)
ADA_EMBED(ada_shim_text, "driver/shim.h.in")

/* Those of the SDK's headers that a source may have as its only one. */
static const struct {
    const char *name, *library; /* the second is for TORCHADA_SAW_, if the SDK has no such macro */
} shimmed[] = {
    {"musa_runtime.h", NULL}, {"musa_runtime_api.h", NULL}, {"musa.h", NULL},
    {"musaTypedefs.h", NULL}, {"musa_fp16.h", NULL},        {"musa_bf16.h", NULL},
    {"musa_fp8.h", NULL},     {"muComplex.h", NULL},        {"murand.h", NULL},
    {"mufft.h", NULL},        {"musparse.h", NULL},         {"mudnn.h", NULL},
    {"mccl.h", NULL},         {"mublas.h", "BLAS"},         {"mublas_api.h", "BLAS"},
    {"mublas_v2.h", "BLAS"},  {"mublasLt.h", "BLAS"},       {"mublasXt.h", "BLAS"},
    {"musolver.h", "BLAS"},   {"mtrtc.h", "RTC"},
};

void ada_shims_add_conversions(ada_words *headers) {
#define ADD(name)                              \
    ada_words_add(headers, FOLDER #name ".h"); \
    ada_words_add(headers, ada_cuda_##name##_text);
    HEADERS(ADD)
}

static void add_shim(const char *name, const char *library, ada_words *headers) {
    static const char mark[] = "@header@";
    ada_buffer text = {0};
    const char *rest = ada_shim_text;
    if (library) {
        ada_buffer_format(&text, "#define TORCHADA_SAW_%s\n", library);
    }
    for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark)) {
        ada_buffer_format(&text, "%.*s%s", (int)(at - rest), rest, name);
    }
    ada_buffer_add_text(&text, rest);
    ada_words_add(headers, name);
    ada_words_add(headers, text.failed ? "" : text.data);
    headers->list.failed = headers->list.failed || text.failed;
    ada_buffer_free(&text);
}

/* A shim for a header that the SDK lacks would mislead __has_include. */
static void add_shims(ada_unit *unit) {
    const char *home = ada_musa_home();
    const char *folder = ada_words_format(&unit->pool, "%s/include", home ? home : "");
    for (size_t i = 0; home && i < ADA_COUNT(shimmed); i++) {
        if (ada_folder_has(folder, shimmed[i].name)) {
            add_shim(shimmed[i].name, shimmed[i].library, &unit->headers);
        }
    }
}

/* A project's own copy of CUB comes first. */
static void add_segmented_sort(ada_unit *unit) {
    static const char header[] = "cub/device/device_segmented_sort.cuh";
    const char *home = ada_musa_home();
    bool is_there =
        !home || ada_folder_has(ada_words_format(&unit->pool, "%s/include", home), header);
    const ada_search_folder *folder;
    for (size_t i = 0; (folder = ada_search_at(unit->search, i)); i++) {
        is_there = is_there || ada_folder_has(folder->path, header);
    }
    const char *const words[] = {"cub/cub.cuh", ada_cuda_cub_text, header,
                                 ada_cuda_segmented_sort_text};
    for (size_t i = 0; !is_there && i < ADA_COUNT(words); i++) {
        ada_words_add(&unit->headers, words[i]);
    }
}

static long version_of(const ada_numbers *numbers, const char *macro) {
    return ada_numbers_version(numbers, ada_names_find(macro, strlen(macro)));
}

void ada_shims_add_identity(const ada_numbers *numbers, ada_buffer *text) {
    char expression[ADA_ARCH_EXPRESSION_LIMIT];
    ada_numbers_arch_expression(numbers, "(n)", expression);
    ada_buffer_format(text, "#define TORCHADA_KERNEL_ARCH(n) %s\n", expression);
    ada_numbers_capability_expression(numbers, "(n)", expression);
    if (!numbers->posed_release) {
        ada_buffer_add_text(text, "#define TORCHADA_CAPABILITY(n) (n)\n");
        ada_buffer_add_text(text, "#define TORCHADA_RELEASE(n) (n)\n");
        return;
    }
    ada_buffer_format(text, "#define TORCHADA_CAPABILITY(n) %s\n", expression);
    ada_buffer_format(text, "#define TORCHADA_RELEASE(n) %ld\n",
                      version_of(numbers, "CUDART_VERSION"));
    ada_buffer_format(text, "#define TORCHADA_BLAS_RELEASE %ld\n",
                      version_of(numbers, "CUBLAS_VERSION"));
}

void ada_shims_add_lookup(const char *sdk_libraries, ada_buffer *text) {
    static const char *const libraries[][2] = {
#define LIBRARY(cuda, musa) {#cuda, #musa},
#define KEPT_LIBRARY(name)
#include "names/libraries.def"
    };
    ada_buffer_add_text(text, "#define TORCHADA_USES_LOOKUP\n#define TORCHADA_LIBRARIES");
    for (size_t i = 0; i < ADA_COUNT(libraries); i++) {
        ada_buffer_format(text, " {\"%s\", \"%s\"},", libraries[i][0], libraries[i][1]);
    }
    ada_buffer_add_text(text, "\n#define TORCHADA_CONVERTED_NAMES");
    for (const ada_converted_call *each = ada_converted_calls; each->name; each++) {
        ada_buffer_format(text, " {\"%s\", 0},", each->name);
    }
    ada_buffer_add_text(text, "\n#define TORCHADA_SDK_LIBRARIES \"");
    for (const char *c = sdk_libraries; c && *c; c++) {
        ada_buffer_format(text, "\\%03o", (unsigned char)*c);
    }
    ada_buffer_add_text(text, "\"\n#include <" FOLDER "lookup_api.h>\n");
}

/* A name may reach dlsym from a string anywhere. */
static unsigned uses_by_name(const ada_unit *unit) {
    const bool converts = unit->mode.numbers.posed_release;
    unsigned uses = 0;
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(unit, i)); i++) {
        const ada_span text = {file->source.data, file->source.length};
        for (const ada_converted_call *each = ada_converted_calls; each->name; each++) {
            uses |= ada_span_find(text, each->name) ? ada_conversions_uses(each->group) : 0;
        }
        uses |= converts && ada_span_find(text, "\"cublas") ? ADA_USES_BLAS : 0;
    }
    return uses;
}

static void add_blas(ada_unit *unit, const ada_words *macros) {
    ada_buffer wanted = {0};
    const ada_unit_file *file;
    for (size_t i = 0; (file = ada_unit_at(unit, i)); i++) {
        ada_span text = {0};
        text.text = ada_result_text(file->ported, &text.length);
        ada_blas_calls_find(text, &wanted);
    }
    ADA_EACH_WORD(macro, macros) {
        ada_blas_calls_find(ada_span_of(*macro), &wanted);
    }
    ADA_EACH_ITEM(const ada_paste_stem, stem, unit->pastes.stems) {
        ada_buffer_format(&wanted, "%s* ", stem->text);
    }
    const bool is_c = !unit->device && ada_suffix_in(ada_unit_at(unit, 0)->path, "c");
    ada_blas_calls_add(ada_musa_home() ? ada_musa_home() : "", &wanted, is_c, &unit->headers);
    ada_buffer_free(&wanted);
}

void ada_shims_compose(ada_unit *unit, const ada_words *macros) {
    static const struct {
        unsigned use;
        const char *name;
    } groups[] = {{ADA_USES_RUNTIME, "RUNTIME"},
                  {ADA_USES_DRIVER, "DRIVER"},
                  {ADA_USES_ENTRY_POINTS, "ENTRY_POINTS"},
                  {ADA_USES_NEWER_FORMS, "NEWER_FORMS"},
                  {ADA_USES_TENSOR_MAPS, "TENSOR_MAPS"},
                  {ADA_USES_BLAS, "BLAS"},
                  {ADA_USES_RTC, "RTC"}};
    ada_buffer *text = &unit->prelude;
    unit->uses |= unit->uses & ADA_USES_LOOKUP ? uses_by_name(unit) : 0;
    ada_buffer_add_text(text, "#define TORCHADA_AFTER_PRELUDE\n");
    for (size_t i = 0; i < ADA_COUNT(groups); i++) {
        if (unit->uses & groups[i].use) {
            ada_buffer_format(text, "#define TORCHADA_USES_%s\n", groups[i].name);
        }
    }
    ada_shims_add_identity(&unit->mode.numbers, text);
    if (unit->uses & ADA_USES_LOOKUP) {
        ada_shims_add_lookup(ada_musa_libraries(&unit->pool), text);
    }
    if (ada_search_first(unit->search, ADA_FOLDER_TORCH)) {
        ada_buffer_add_text(text, "#define TORCHADA_FINDS_TORCH\n");
    }
    if (unit->uses & (ADA_USES_TORCH_CARDS | ADA_USES_TORCH_BACKEND)) {
        ada_buffer_add_text(text, "#include <" FOLDER "torch.h>\n");
    }
    if (unit->device) {
        ada_buffer_add_text(text, "#include <musa_runtime.h>\n");
    }
    ada_shims_add_conversions(&unit->headers);
    add_shims(unit);
    if (unit->uses & ADA_USES_SEGMENTED_SORT) {
        add_segmented_sort(unit);
    }
    if ((unit->uses & ADA_USES_WMMA) && unit->is_for_wide_warp) {
        ada_words_add(&unit->headers, "mma.h");
        ada_words_add(&unit->headers, ada_cuda_wmma_text);
    }
    if (unit->uses & ADA_USES_BLAS) {
        add_blas(unit, macros);
    }
}

void ada_shims_add_last_include(unsigned uses, ada_buffer *source) {
    /* The source's last line may be open, or end in a backslash. */
    ada_buffer_add_text(source,
                        uses & ADA_USES_LOOKUP ? "\n\n#include <" FOLDER "lookup.h>\n" : "");
    if (uses & ADA_USES_TORCH_BACKEND) {
        ada_buffer_add_text(source, "\n\n#include <" FOLDER "torch_backend.h>\n");
    }
}

static bool write_header(const char *folder, const char *name, const char *text) {
    static const char mark[] = "#pragma GCC system_header\n";
    char path[PATH_MAX];
    if (ada_path_join(path, folder, name) != ADA_OK || ada_make_parents(path) != ADA_OK) {
        return false;
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool written = fd >= 0 && ada_write_all(fd, mark, strlen(mark)) == ADA_OK &&
                         ada_write_all(fd, text, strlen(text)) == ADA_OK;
    ada_close_quietly(fd);
    return written;
}

bool ada_shims_write(const ada_words *headers, const char *folder) {
    char *const *word = ada_words_array(headers);
    while (*word && write_header(folder, word[0], word[1])) {
        word += 2;
    }
    return !*word;
}
