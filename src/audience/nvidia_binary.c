#include "audience/nvidia_binary.h"

#include "base/buffer.h"
#include "base/text.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 32 };

static bool read_at(int fd, void *out, size_t size, Elf64_Off offset) {
    return pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int fd, const Elf64_Ehdr *file, size_t index, Elf64_Shdr *section) {
    return index < file->e_shnum &&
           read_at(fd, section, sizeof *section, file->e_shoff + (index * sizeof *section));
}

/* Holds if the string at `offset` in a string table starts with `prefix`. */
static bool string_starts(int fd, const Elf64_Shdr *table, Elf64_Off offset, const char *prefix) {
    char name[LONGEST_NAME];
    ssize_t length = pread(fd, name, sizeof name, (off_t)(table->sh_offset + offset));
    return length > 0 && ada_text_starts(name, (size_t)length, prefix);
}

static bool needs_cuda(int fd, const Elf64_Ehdr *file, const Elf64_Shdr *dynamic) {
    static const char *const libraries[] = {
        "libcuda", "libcublas", "libcudnn", "libnccl", "libnvrtc", "libc10_cuda", "libtorch_cuda",
    };
    Elf64_Shdr names;
    Elf64_Dyn entry;
    if (!read_section(fd, file, dynamic->sh_link, &names)) {
        return false;
    }
    for (Elf64_Off at = dynamic->sh_offset;
         read_at(fd, &entry, sizeof entry, at) && entry.d_tag != DT_NULL; at += sizeof entry) {
        for (size_t i = 0; entry.d_tag == DT_NEEDED && i < ADA_COUNT(libraries); i++) {
            if (string_starts(fd, &names, entry.d_un.d_val, libraries[i])) {
                return true;
            }
        }
    }
    return false;
}

bool ada_is_nvidia_binary(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    Elf64_Ehdr file;
    Elf64_Shdr names;
    Elf64_Shdr section;
    bool found = false;
    if (read_at(fd, &file, sizeof file, 0) && memcmp(file.e_ident, ELFMAG, SELFMAG) == 0 &&
        file.e_ident[EI_CLASS] == ELFCLASS64 && read_section(fd, &file, file.e_shstrndx, &names)) {
        for (size_t i = 0; !found && read_section(fd, &file, i, &section); i++) {
            found = section.sh_type == SHT_DYNAMIC
                        ? needs_cuda(fd, &file, &section)
                        : string_starts(fd, &names, section.sh_name, ".nv_fatbin");
        }
    }
    close(fd);
    return found;
}
