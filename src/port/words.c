#include "port/words.h"

#include "port/autos.h"
#include "port/barriers.h"
#include "port/calls.h"
#include "port/conversions.h"
#include "port/directives.h"
#include "port/edit.h"
#include "port/enums.h"
#include "port/hazards.h"
#include "port/libdevice.h"
#include "port/lookup.h"
#include "port/macros.h"
#include "port/pasting.h"
#include "port/ptx.h"
#include "port/scopes.h"
#include "port/shared.h"
#include "port/spares.h"
#include "port/specifiers.h"
#include "port/stems.h"
#include "port/unroll.h"
#include "port/views.h"
#include "port/warps.h"
#include "port/wrappers.h"

/* For the namespaces whose names are ordinary words too. */
static void port_namespace(ada_pass *self, ada_token word) {
    ada_token before = ada_pass_back(self, 1);
    bool alias = before.punct == '=' && ada_token_in(ada_pass_back(self, 3), "namespace");
    if (alias || ada_token_in(before, "namespace") ||
        ada_lexer_peek(self->lexer).punct == ADA_SCOPE) {
        ada_pass_replace(self, ada_pass_back(self, 0),
                         ada_name_musa(ada_names_find(word.text, word.length)));
    }
}

static void port_cutlass_namespace(ada_pass *self, ada_token word) {
    if (!ada_lookup_has_own_cutlass(self)) {
        ada_views_port(self, word);
        port_namespace(self, word);
    }
}

typedef struct {
    const char *word;
    size_t length;
    void (*handle)(ada_pass *self, ada_token word);
    bool instead; /* of the table */
} trigger;

#define INSTEAD(word, handle) {word, sizeof(word) - 1, handle, true}
#define ALSO(word, handle) {word, sizeof(word) - 1, handle, false}

static const trigger triggers[] = {
    INSTEAD("cutlass", port_cutlass_namespace),
    INSTEAD("cute", port_cutlass_namespace),
    INSTEAD("warpSize", ada_warps_port_size),
    INSTEAD("warp_size", ada_calls_pose_torch),
    INSTEAD("wmma", ada_hazards_wmma),
    INSTEAD("at", ada_scopes_note_namespace),
    INSTEAD("c10", ada_scopes_note_namespace),
    INSTEAD("torch", ada_scopes_note_namespace),
    INSTEAD("kDLCUDA", ada_scopes_dlpack_device),
    INSTEAD("asm", ada_ptx_port),
    INSTEAD("__asm", ada_ptx_port),
    INSTEAD("__asm__", ada_ptx_port),
    INSTEAD("__has_include", ada_directives_probe),
    INSTEAD("__has_include_next", ada_directives_probe),
    INSTEAD("nvtx3", port_namespace),
    INSTEAD("major", ada_hazards_major),
    INSTEAD("ptxVersion", ada_hazards_kernel_version),
    INSTEAD("binaryVersion", ada_hazards_kernel_version),
    INSTEAD("main", ada_calls_main),
    INSTEAD("hasCUDA", ada_calls_frontend),
    INSTEAD("cached_cast", ada_calls_autocast),
    INSTEAD("is_eligible", ada_calls_autocast),
    INSTEAD("is_enabled", ada_calls_autocast),
    INSTEAD("get_autocast_gpu_dtype", ada_calls_autocast),
    INSTEAD("getCurrentDeviceProperties", ada_calls_pose_torch),
    INSTEAD("getDeviceProperties", ada_calls_pose_torch),
    INSTEAD("__CUDA_ARCH__", ada_macros_architecture),
    INSTEAD("__CUDA_ARCH_LIST__", ada_macros_architecture_list),
    INSTEAD("cudaGridDependencySynchronize", ada_calls_dependent_launch),
    INSTEAD("cudaTriggerProgrammaticLaunchCompletion", ada_calls_dependent_launch),
    INSTEAD("curand", ada_calls_curand),
    INSTEAD("WarpMask", ada_calls_warp_mask),
    INSTEAD("DeviceSegmentedSort", ada_calls_segmented_sort),
    INSTEAD("unroll", ada_unroll_port),
    INSTEAD("nounroll", ada_unroll_port),
    INSTEAD("alignas", ada_specifiers_alignas),
    INSTEAD("__restrict", ada_specifiers_restrict),
    INSTEAD("__restrict__", ada_specifiers_restrict),
    INSTEAD("__shared__", ada_shared_port),
    INSTEAD("__global__", ada_barriers_check),
    INSTEAD("auto", ada_autos_port),
    INSTEAD("make_tensor", ada_views_port),
    INSTEAD("omp", ada_directives_openmp),
    INSTEAD("dlopen", ada_calls_loader),
    INSTEAD("dlmopen", ada_hazards_loader),
    INSTEAD("dlsym", ada_calls_loader),
    INSTEAD("dlvsym", ada_hazards_loader),
    ALSO("cuda", ada_stems_note_argument),
    ALSO("cublas", ada_stems_note_argument),
    ALSO("cuda", ada_calls_frontend),
    ALSO("cudaDeviceProp", ada_hazards_properties),
    ALSO("cudaDevAttrComputeCapabilityMajor", ada_hazards_capability),
    ALSO("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", ada_hazards_capability),
    ALSO("cudaGetDeviceProperties", ada_hazards_properties),
    ALSO("cuDeviceComputeCapability", ada_hazards_capability),
    ALSO("CU_FUNC_ATTRIBUTE_PTX_VERSION", ada_hazards_kernel_version),
    ALSO("CU_FUNC_ATTRIBUTE_BINARY_VERSION", ada_hazards_kernel_version),
    ALSO("cudaDevAttrWarpSize", ada_warps_check_question),
    ALSO("CU_DEVICE_ATTRIBUTE_WARP_SIZE", ada_warps_check_question),
    ALSO("cublasOperation_t", ada_enums_check),
    ALSO("cublasFillMode_t", ada_enums_check),
    ALSO("cublasSideMode_t", ada_enums_check),
    ALSO("cublasDiagType_t", ada_enums_check),
    ALSO("cublasGemmAlgo_t", ada_enums_check),
    ALSO("cusparseOperation_t", ada_enums_check),
    ALSO("curandRngType_t", ada_enums_check),
    ALSO("cudaGraphInstantiate", ada_calls_newer_form),
    ALSO("cuGraphInstantiate", ada_calls_newer_form),
    ALSO("cudaStreamGetCaptureInfo", ada_calls_newer_form),
    ALSO("cuCtxCreate", ada_calls_newer_form),
    ALSO("cudaMemPrefetchAsync", ada_calls_newer_form),
    ALSO("cudaMemAdvise", ada_calls_newer_form),
    ALSO("cudaGraphExecUpdate", ada_calls_newer_form),
    ALSO("cudaGraphExecUpdateResultInfo", ada_calls_newer_type),
    ALSO("cuGetProcAddress", ada_hazards_loader),
    ALSO("cudaGetDriverEntryPoint", ada_hazards_loader),
    ALSO("cudaGetDriverEntryPointByVersion", ada_hazards_loader),
    ALSO("nvrtcCreateProgram", ada_hazards_runtime_source),
};

static void add_word(ada_porter *porter, const char *word, size_t length, bool of_cutlass) {
    ada_filter_add(&porter->filter, word, length);
    if (!of_cutlass) {
        ada_filter_add(&porter->without_cutlass, word, length);
    }
}

void ada_words_fill(ada_porter *porter) {
    for (const trigger *t = triggers; t < triggers + ADA_COUNT(triggers); t++) {
        add_word(porter, t->word, t->length, t->handle == port_cutlass_namespace);
    }
    for (const char *const *name = ada_libdevice_names; *name; name++) {
        add_word(porter, *name, strlen(*name), false);
    }
    for (const ada_spare *spare = ada_spares; spare < ada_spares + ada_spare_count; spare++) {
        add_word(porter, spare->name, strlen(spare->name), false);
    }
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        /* A qualified name is noticed at the part that changes, which is the last or `cuda`. */
        const char *text = ada_name_cuda(name);
        const char *colon = name->library >= ADA_LIB_THRUST ? strrchr(text, ':') : NULL;
        const char *word = colon ? colon + 1 : text;
        if (!ada_name_is_header(name) && !ada_text_starts(text, name->length, "cuda::")) {
            add_word(porter, word, name->length - (size_t)(word - text),
                     name->library == ADA_LIB_CUTLASS);
        }
    }
}

/* A piece of a pasted name is not a name. */
static bool is_pasted(const ada_pass *self) {
    return self->in_define && (ada_pass_back(self, 1).punct == ADA_PASTE ||
                               ada_lexer_peek(self->lexer).punct == ADA_PASTE);
}

/* Of the names that are ported, only conversions of floats may need a spare. */
static void note_spare(ada_pass *self, ada_token word, const ada_name *name) {
    if (name && name->library == ADA_LIB_FLOATS && name->kind == ADA_NAME_PLAIN) {
        word.text = ada_name_musa(name);
        word.length = (uint32_t)strlen(word.text);
    } else if (name) {
        return;
    }
    self->result->spares |= ada_spares_family_of(word);
}

void ada_words_port(ada_pass *self, ada_token word) {
    if (is_pasted(self) || ada_lookup_is_kept(self, word) || ada_libdevice_port(self, word)) {
        return;
    }
    for (const trigger *t = triggers; t < triggers + ADA_COUNT(triggers); t++) {
        if (t->length == word.length && memcmp(t->word, word.text, word.length) == 0) {
            t->handle(self, word);
            if (t->instead) {
                return;
            }
        }
    }
    const ada_name *name = ada_names_find(word.text, word.length);
    note_spare(self, word, name);
    if (!name || name->kind == ADA_NAME_SCOPED) {
        ada_scopes_port(self, word, name);
    } else if (name->kind == ADA_NAME_VERSION) {
        ada_macros_version(self, word, name);
    } else if (!ada_name_is_header(name) && !ada_conversions_declare(self, name) &&
               (name->library != ADA_LIB_CUTLASS || !ada_lookup_has_own_cutlass(self))) {
        ada_token token = ada_pass_back(self, 0);
        ada_lookup_check(self, name, token.text, word);
        if (name->kind == ADA_NAME_PLAIN && !ada_wrappers_port(self, word, name) &&
            !ada_conversions_keep(self, name)) {
            ada_pasting_note_argument(self, name);
            ada_pass_replace(self, token, ada_name_musa(name));
        }
    }
}
