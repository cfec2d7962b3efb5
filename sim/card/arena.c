#include "card/arena.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic uintptr_t hidden;
static char *view;

static char *map(int file, int protection) {
    char *start = mmap(NULL, ADA_SIM_ARENA_BYTES, protection, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    /* A core dump would otherwise walk through all of it. */
    madvise(start, ADA_SIM_ARENA_BYTES, MADV_DONTDUMP);
    return start;
}

uintptr_t ada_sim_arena_start(void) {
    int file = hidden ? -1 : memfd_create("simulated device memory", MFD_CLOEXEC);
    if (file < 0) {
        return hidden;
    }
    view = ftruncate(file, ADA_SIM_ARENA_BYTES) == 0 ? map(file, PROT_READ | PROT_WRITE) : NULL;
    hidden = view ? (uintptr_t)map(file, PROT_NONE) : 0;
    if (view && !hidden) {
        munmap(view, ADA_SIM_ARENA_BYTES);
    }
    close(file);
    return hidden;
}

bool ada_sim_arena_holds(const void *pointer) {
    return hidden && (uintptr_t)pointer - hidden < ADA_SIM_ARENA_BYTES;
}

void *ada_sim_arena_view(const void *pointer) {
    return ada_sim_arena_holds(pointer) ? view + ((uintptr_t)pointer - hidden) : (void *)pointer;
}

const void *ada_sim_arena_unview(const void *pointer) {
    const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)view;
    return hidden && offset < ADA_SIM_ARENA_BYTES ? (void *)(hidden + offset) : pointer;
}

void ada_sim_arena_discard(uintptr_t start, size_t size) {
    madvise(ada_sim_arena_view((void *)start), ada_sim_page_ceiling(size), MADV_REMOVE);
}

void ada_sim_arena_expose(bool exposed) {
    if (hidden) {
        mprotect((void *)hidden, ADA_SIM_ARENA_BYTES, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}

size_t ada_sim_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}
