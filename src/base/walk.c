#include "base/walk.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

bool ada_walk_add(ada_buffer *entries, const char *folder, const char *name, ada_entry_type type,
                  size_t parent) {
    char *path = malloc(strlen(folder) + strlen(name) + sizeof "/");
    if (!path) {
        entries->failed = true;
        return false;
    }
    char *base = stpcpy(stpcpy(path, folder), *folder ? "/" : "");
    stpcpy(base, name);
    ada_entry entry = {.path = path, .name = base, .type = type, .parent = parent};
    if (!ada_buffer_add(entries, &entry, sizeof entry)) {
        free(path);
        return false;
    }
    return true;
}

static ada_entry_type type_of(int folder, const struct dirent *item) {
    unsigned type = item->d_type;
    struct stat info;
    if (type == DT_UNKNOWN) {
        bool known = fstatat(folder, item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0;
        type = known ? IFTODT(info.st_mode) : DT_REG;
    }
    return type == DT_REG   ? ADA_FILE
           : type == DT_DIR ? ADA_FOLDER
           : type == DT_LNK ? ADA_LINK
                            : ADA_SPECIAL;
}

/* Returns 0, or why the folder could not be read. */
static int list_folder(const char *root, ada_buffer *entries, size_t index, ada_entry *self) {
    char path[PATH_MAX];
    struct stat info;
    DIR *folder = ada_path_join(path, root, self->path) == ADA_OK ? opendir(path) : NULL;
    if (!folder) {
        return errno;
    }
    int fd = dirfd(folder);
    self->mode = fd >= 0 && fstat(fd, &info) == 0 ? info.st_mode & ALLPERMS : S_IRWXU;
    errno = 0;
    for (const struct dirent *item; (item = readdir(folder)); errno = 0) {
        const char *name = item->d_name;
        if (fd >= 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            !ada_is_draft_name(name)) {
            ada_walk_add(entries, self->path, name, type_of(fd, item), index);
        }
    }
    int error = errno;
    closedir(folder);
    return error;
}

ada_status ada_walk(const char *root, ada_walk_filter enter, void *context, ada_buffer *entries) {
    ada_walk_add(entries, "", "", ADA_FOLDER, 0);
    for (size_t i = 0; !entries->failed && i < ADA_ITEM_COUNT(*entries, ada_entry); i++) {
        const ada_entry *all = ADA_ITEMS(*entries, ada_entry);
        if (all[i].type == ADA_FOLDER && (!enter || enter(context, all, i))) {
            ada_entry folder = all[i]; /* listing may move the array */
            folder.error = list_folder(root, entries, i, &folder);
            ADA_ITEMS(*entries, ada_entry)[i] = folder;
        }
    }
    return entries->failed ? ADA_NO_MEMORY : ADA_OK;
}

void ada_walk_free(ada_buffer *entries) {
    for (size_t i = 0; i < ADA_ITEM_COUNT(*entries, ada_entry); i++) {
        free(ADA_ITEMS(*entries, ada_entry)[i].path);
    }
    ada_buffer_free(entries);
}
