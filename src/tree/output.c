#include "tree/output.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024 };

/* What a file is to hold: text, or if that is NULL, the contents of an open file. */
typedef struct {
    const char *text;
    int fd;
    size_t length;
    mode_t mode;
} contents;

enum { MARKS = 1000000 };

/* A file that a port wrote says so itself: the nanoseconds within the millisecond of its time are a
 * hash of the rest, and of its size. Any edit removes this mark, and it needs no list beside it. */
static long mark_of(struct timespec time, size_t size) {
    const int64_t facts[] = {time.tv_sec, time.tv_nsec / MARKS, (int64_t)size};
    return 1 + (long)(ada_hash(ADA_HASH_START, facts, sizeof facts) % (MARKS - 1));
}

/* If it fails, the file counts as a person's. */
static void mark(int fd, size_t size) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    now.tv_nsec += mark_of(now, size) - (now.tv_nsec % MARKS);
    (void)futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, now});
}

static ada_status check_replaceable(const ada_output *self, const char *path) {
    struct stat info;
    if (self->overwrites || lstat(path, &info) != 0 || !S_ISREG(info.st_mode) || !info.st_size ||
        info.st_mtim.tv_nsec % MARKS == mark_of(info.st_mtim, (size_t)info.st_size)) {
        return ADA_OK;
    }
    errno = EEXIST;
    return ADA_SYSTEM;
}

/* Holds if `path` is a plain file with these contents. Mends its mode. */
static bool is_up_to_date(const char *path, const contents *wanted) {
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    struct stat info;
    bool same =
        fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size == wanted->length;
    for (size_t done = 0; same && done < wanted->length;) {
        char have[CHUNK];
        char want[CHUNK];
        size_t left = wanted->length - done;
        ssize_t count = read(fd, have, left < CHUNK ? left : CHUNK);
        same = count > 0 &&
               (wanted->text || pread(wanted->fd, want, (size_t)count, (off_t)done) == count) &&
               memcmp(have, wanted->text ? wanted->text + done : want, (size_t)count) == 0;
        done += (size_t)count;
    }
    if (same && (info.st_mode & ACCESSPERMS) != wanted->mode) {
        same = fchmod(fd, wanted->mode) == 0;
    }
    close(fd);
    return same;
}

static ada_status write_contents(int fd, const contents *wanted) {
    if (wanted->text) {
        return ada_write_all(fd, wanted->text, wanted->length);
    }
    /* The kernel copies, or shares the blocks, where it can. Reading takes over where it stops. */
    size_t done = 0;
    for (ssize_t count; done < wanted->length; done += (size_t)count) {
        count = copy_file_range(wanted->fd, NULL, fd, NULL, wanted->length - done, 0);
        if (count <= 0) {
            break;
        }
    }
    for (char chunk[CHUNK]; !done || done < wanted->length;) {
        ssize_t count = read(wanted->fd, chunk, sizeof chunk);
        if (count <= 0) {
            return count ? ADA_SYSTEM : ADA_OK;
        }
        if (ada_write_all(fd, chunk, (size_t)count) != ADA_OK) {
            return ADA_SYSTEM;
        }
        done += (size_t)count;
    }
    return ADA_OK;
}

static ada_status fill(int fd, const contents *wanted) {
    ada_status status = write_contents(fd, wanted);
    if (status == ADA_OK) {
        mark(fd, wanted->length);
    }
    return status;
}

static ada_status create_hidden(const ada_output *self, const char *path, const contents *wanted) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, wanted->mode);
    if (fd < 0) {
        return ADA_SYSTEM;
    }
    if (wanted->mode & self->umask) {
        (void)fchmod(fd, wanted->mode);
    }
    if (fill(fd, wanted) != ADA_OK) {
        ada_close_quietly(fd);
    } else if (close(fd) == 0) {
        return ADA_OK;
    }
    return ada_remove_failed(path);
}

static ada_status put(const ada_output *self, const char *path, const contents *wanted,
                      bool *written) {
    *written = self->hidden || !is_up_to_date(path, wanted);
    if (self->hidden) {
        return create_hidden(self, path, wanted);
    }
    if (!*written) {
        return ADA_OK;
    }
    ada_draft draft;
    ada_status status = check_replaceable(self, path);
    status = status == ADA_OK ? ada_draft_open(&draft, path, wanted->mode) : status;
    return status == ADA_OK ? ada_draft_close(&draft, fill(draft.fd, wanted)) : status;
}

ada_status ada_output_text(const ada_output *self, const char *path, const char *text,
                           size_t length, mode_t mode, bool *written) {
    return put(self, path, &(contents){text, -1, length, mode & ACCESSPERMS}, written);
}

ada_status ada_output_copy(const ada_output *self, const char *path, const char *source,
                           bool *written) {
    int fd = open(source, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return ADA_SYSTEM;
    }
    struct stat info;
    ada_status status = ADA_SYSTEM;
    if (fstat(fd, &info) == 0) {
        contents wanted = {NULL, fd, (size_t)info.st_size, info.st_mode & ACCESSPERMS};
        status = put(self, path, &wanted, written);
    }
    ada_close_quietly(fd);
    return status;
}

ada_status ada_output_link(const ada_output *self, const char *path, const char *target,
                           bool *written) {
    char name[PATH_MAX];
    ssize_t length = readlink(path, name, sizeof name);
    *written = length != (ssize_t)strlen(target) || memcmp(name, target, strlen(target)) != 0;
    if (!*written) {
        return ADA_OK;
    }
    if (check_replaceable(self, path) != ADA_OK || ada_draft_name(name, path) != ADA_OK ||
        symlink(target, name) != 0) {
        return ADA_SYSTEM;
    }
    return rename(name, path) == 0 ? ADA_OK : ada_remove_failed(name);
}

ada_status ada_output_folder(const ada_output *self, const char *path, mode_t mode) {
    mode |= S_IRWXU;
    bool right = !(mode & (self->umask | S_ISGID));
    if (mkdir(path, mode) != 0) {
        struct stat info;
        if (errno != EEXIST || lstat(path, &info) != 0) {
            return ADA_SYSTEM;
        }
        if (!S_ISDIR(info.st_mode)) {
            errno = ENOTDIR;
            return ADA_SYSTEM;
        }
        right = (info.st_mode & ALLPERMS) == mode;
    }
    if (!right) {
        (void)chmod(path, mode);
    }
    return ADA_OK;
}

void ada_output_seal(const char *path, mode_t mode) {
    if ((mode & S_IRWXU) != S_IRWXU) {
        (void)chmod(path, mode);
    }
}

/* Access lists are among them. Returns false if one is lost. */
static bool copy_attributes(const char *path, int fd) {
    char names[XATTR_LIST_MAX];
    char value[XATTR_SIZE_MAX];
    ssize_t length = listxattr(path, names, sizeof names);
    bool kept = length >= 0 || errno == ENOTSUP;
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = getxattr(path, names + at, value, sizeof value);
        kept = size >= 0 && fsetxattr(fd, names + at, value, (size_t)size, 0) == 0 && kept;
    }
    return kept;
}

ada_status ada_output_replace(const char *path, const char *text, size_t length,
                              const struct stat *old, bool *lost_attributes) {
    ada_draft draft;
    ada_status status = ada_draft_open(&draft, path, old->st_mode & ACCESSPERMS);
    if (status != ADA_OK) {
        return status;
    }
    if (fchown(draft.fd, old->st_uid, old->st_gid) != 0 && errno != EPERM && errno != EINVAL &&
        errno != ENOTSUP) {
        return ada_draft_close(&draft, ADA_SYSTEM);
    }
    *lost_attributes = !copy_attributes(path, draft.fd);
    status = ada_write_all(draft.fd, text, length);
    /* Some file systems tell of a full disk only now; and a power cut must not leave it empty. */
    return ada_draft_close(&draft, status == ADA_OK && fsync(draft.fd) != 0 ? ADA_SYSTEM : status);
}
