#include "driver/publish.h"

#include "base/file.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { COPY_BYTES = 1U << 30U };

bool ada_is_replaceable(const char *path) {
    struct stat info;
    return !ada_word_in(path, "-") && (lstat(path, &info) != 0 || S_ISREG(info.st_mode));
}

ada_status ada_publish(const char *finished, const char *path) {
    if (rename(finished, path) == 0) {
        return ADA_OK;
    }
    struct stat info;
    ada_draft draft;
    int from = errno == EXDEV ? open(finished, O_RDONLY | O_CLOEXEC) : -1;
    ada_status status = from >= 0 && fstat(from, &info) == 0
                            ? ada_draft_open(&draft, path, info.st_mode & 0777U)
                            : ADA_SYSTEM;
    if (status == ADA_OK) {
        ssize_t copied = 1;
        while (copied > 0) {
            copied = sendfile(draft.fd, from, NULL, COPY_BYTES);
        }
        status = ada_draft_close(&draft, copied ? ADA_SYSTEM : ADA_OK);
    }
    ada_close_quietly(from);
    return status;
}

ada_status ada_publish_text(const char *path, ada_buffer *text) {
    mode_t mask = umask(0);
    umask(mask);
    ada_draft draft;
    ada_status status = ADA_NO_MEMORY;
    if (!text->failed && !ada_is_replaceable(path)) {
        int fd = ada_word_in(path, "-")
                     ? dup(STDOUT_FILENO)
                     : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        status = fd < 0 ? ADA_SYSTEM : ada_write_all(fd, text->data, text->length);
        ada_close_quietly(fd);
    } else if (!text->failed) {
        status = ada_draft_open(&draft, path, 0666U & ~mask);
        if (status == ADA_OK) {
            status = ada_draft_close(&draft, ada_write_all(draft.fd, text->data, text->length));
        }
    }
    ada_buffer_free(text);
    return status;
}
