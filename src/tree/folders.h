/* Tells whose a folder of headers is. `port`, `check` and `nvcc` all ask here.
 *
 * A folder is told by what it holds. Where it lies says nothing: projects live under /opt, and
 * bring dependencies in site-packages. */
#ifndef ADA_TREE_FOLDERS_H
#define ADA_TREE_FOLDERS_H

#include <stdbool.h>

typedef enum {
    ADA_FOLDER_OWN,       /* the project's, so that what is found through it is ported */
    ADA_FOLDER_INSTALLED, /* of the system, Python, torch_musa or the SDK; or not there at all */
    ADA_FOLDER_TORCH,
    ADA_FOLDER_TOOLKIT, /* NVIDIA's, or the one that stands for it */
} ada_folder_kind;

ada_folder_kind ada_folder_kind_of(const char *path);

/* Holds for a folder that is no part of the project's source: version control, a Python
 * environment, or installed headers. */
bool ada_is_installed(const char *folder, const char *name);

#endif
