#include "identity/allocator_settings.h"

#include "base/text.h"

#include <string.h>

enum { NEVER = 9999 };

/* From torch_musa's MUSAAllocatorConfig.cpp. Other keys are the same in every release. */
static const struct {
    const char *cuda;
    const char *musa;
    int since; /* 100 times the major number of the release, plus the minor */
} keys[] = {
    {"release_lock_on_cudamalloc:", "release_lock_on_musamalloc:", 0},
    {"pinned_use_cuda_host_register:", "pinned_use_musa_host_register:", 0},
    {"max_non_split_rounding_mb:", NULL, 209},
    {"graph_capture_record_stream_reuse:", NULL, 209},
    {"large_segment_size_mb:", NULL, 213},
    {"per_process_memory_fraction:", NULL, 213},
    {"pinned_max_cached_size_mb:", NULL, 213},
    {"pinned_max_round_threshold_mb:", NULL, 213},
    {"pinned_reserve_segment_size_mb:", NULL, 213},
    /* MUSA's twin needs SDK 5.1, and the native allocator gives the same results. */
    {"backend:cudaMallocAsync", NULL, NEVER},
    {"throw_on_cudamalloc_oom:", NULL, NEVER},
};

/* Copies one setting without its spaces, and returns where the next starts. A value in brackets
 * has commas of its own. */
static const char *read_setting(const char *at, ada_buffer *setting) {
    ada_buffer_clear(setting);
    for (bool in_brackets = false; *at && (in_brackets || *at != ','); at++) {
        in_brackets = *at == '[' || (in_brackets && *at != ']');
        ada_buffer_add(setting, at, *at != ' ');
    }
    return *at ? at + 1 : at;
}

static void add_setting(const ada_buffer *setting, int release, ada_buffer *out,
                        ada_buffer *left_out) {
    const char *key = "";
    const char *rest = setting->data;
    for (size_t i = 0; i < ADA_COUNT(keys); i++) {
        if (!ada_text_starts(setting->data, setting->length, keys[i].cuda)) {
            continue;
        }
        if (release < keys[i].since) {
            ada_buffer_add(left_out, setting->data, setting->length + 1);
            return;
        }
        if (keys[i].musa) {
            key = keys[i].musa;
            rest += strlen(keys[i].cuda);
        }
    }
    ada_buffer_format(out, "%s%s%s", out->length ? "," : "", key, rest);
}

void ada_allocator_settings_translate(const char *settings, ada_number torch, ada_buffer *out,
                                      ada_buffer *left_out) {
    ada_buffer setting = {0};
    while (*settings && !out->failed) {
        settings = read_setting(settings, &setting);
        out->failed = setting.failed;
        if (setting.length && !setting.failed) {
            add_setting(&setting, (torch.major * 100) + torch.minor, out, left_out);
        }
    }
    ada_buffer_free(&setting);
}
