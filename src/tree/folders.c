#include "tree/folders.h"

#include "base/file.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

/* Debian puts NVIDIA's headers among the system's, and conda among torch's. */
static bool is_toolkit(const char *path) {
    return (ada_folder_has(path, "crt/host_config.h") ||
            (ada_folder_has(path, "cuda_runtime_api.h") &&
             ada_folder_has(path, "driver_types.h"))) &&
           !ada_folder_has(path, "stdio.h");
}

ada_folder_kind ada_folder_kind_of(const char *path) {
    static const char *const marks[] = {
        "torch/all.h",
        "ATen/musa",
        "torch_musa/csrc",
        "musa_runtime.h",
        "Python.h",
        "torchada_stable_box.h",
        "../torchada_stable_box.h",
    };
    if (ada_folder_has(path, "c10/macros/Macros.h") || ada_folder_has(path, "ATen/ATen.h")) {
        return ADA_FOLDER_TORCH;
    }
    if (is_toolkit(path)) {
        return ADA_FOLDER_TOOLKIT;
    }
    char real[PATH_MAX];
    bool own = realpath(path, real) && ada_is_folder(real) && !strstr(real, "/torch_musa/share/") &&
               !ada_word_in(real, "/usr/include /usr/local/include");
    for (size_t i = 0; own && i < ADA_COUNT(marks); i++) {
        own = !ada_folder_has(real, marks[i]);
    }
    return own ? ADA_FOLDER_OWN : ADA_FOLDER_INSTALLED;
}

bool ada_is_installed(const char *folder, const char *name) {
    return ada_word_in(name, ".git .hg .svn site-packages dist-packages") ||
           ada_folder_has(folder, "pyvenv.cfg") || ada_folder_has(folder, "conda-meta") ||
           (strcmp(name, "include") == 0 && ada_folder_kind_of(folder) != ADA_FOLDER_OWN);
}
