/* A process owns a page of the ledger while it holds a lock on it, so a page is free again however
 * its process ends. */
#include "card/ledger.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PAGES = 256, SLICES = 8 };
static const uint64_t slice_ns = 125000000;
static const uint64_t second_ns = 1000000000;

typedef struct {
    _Atomic uint64_t memory;
    _Atomic uint64_t running;    /* the number of commands */
    _Atomic uint64_t busy_since; /* while any is running */
    struct {
        _Atomic uint64_t number; /* its start, in slices */
        _Atomic uint64_t busy_ns;
    } slices[SLICES + 1];
} card_record;

typedef struct {
    _Atomic uint64_t machine;
    card_record cards[ADA_SIM_MAX_DEVICES];
} page;

static const size_t ledger_size = PAGES * sizeof(page);

static page *own_page;
static int own_fd = -1;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * second_ns) + (uint64_t)now.tv_nsec;
}

/* A capacity is a multiple of 1024, which leaves room for the model. */
static uint64_t machine_key(const ada_sim_machine *machine) {
    return machine->capacity + (uint64_t)machine->model->arch;
}

static page *map_ledger(int *fd) {
    char name[48];
    struct stat info;
    snprintf(name, sizeof name, "/torchada-sim-%u-%zu", (unsigned)geteuid(), sizeof(page));
    *fd = shm_open(name, O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    /* Memory that is only promised would end in SIGBUS when /dev/shm is full. */
    bool usable =
        *fd >= 0 && fstat(*fd, &info) == 0 && info.st_uid == geteuid() &&
        ((size_t)info.st_size >= ledger_size || posix_fallocate(*fd, 0, (off_t)ledger_size) == 0);
    void *pages =
        usable ? mmap(NULL, ledger_size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0) : MAP_FAILED;
    if (pages == MAP_FAILED && *fd >= 0) {
        close(*fd);
        *fd = -1;
    }
    return pages == MAP_FAILED ? NULL : pages;
}

static struct flock lock_on(int index) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = index, .l_len = 1};
}

/* A forked child would keep its parent's lock for as long as it lives. */
static void leave_in_child(void) {
    own_page = NULL;
    close(own_fd);
}

static void claim(void) {
    page *pages = map_ledger(&own_fd);
    for (int index = 0; pages && !own_page && index < PAGES; index++) {
        struct flock lock = lock_on(index);
        if (fcntl(own_fd, F_OFD_SETLK, &lock) == 0) {
            own_page = memset(&pages[index], 0, sizeof(page));
            own_page->machine = machine_key(ada_sim_machine_get());
            madvise(pages, ledger_size, MADV_DONTFORK);
            pthread_atfork(NULL, NULL, leave_in_child);
        }
    }
}

static card_record *own_record(int card) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, claim);
    return own_page ? &own_page->cards[card] : NULL;
}

void ada_sim_ledger_set_memory(int card, size_t bytes) {
    card_record *record = own_record(card);
    if (record) {
        record->memory = bytes;
    }
}

void ada_sim_ledger_begin(int card) {
    card_record *record = own_record(card);
    if (record && record->running++ == 0) {
        record->busy_since = now_ns();
    }
}

void ada_sim_ledger_end(int card) {
    card_record *record = own_record(card);
    uint64_t from = record ? record->busy_since : 0;
    if (!record || --record->running != 0) {
        return;
    }
    uint64_t now = now_ns();
    for (from = now - from > second_ns ? now - second_ns : from; from < now;) {
        uint64_t number = from / slice_ns;
        uint64_t until = (number + 1) * slice_ns < now ? (number + 1) * slice_ns : now;
        size_t at = number % (SLICES + 1);
        if (record->slices[at].number != number) {
            record->slices[at].busy_ns = 0;
            record->slices[at].number = number;
        }
        record->slices[at].busy_ns += until - from;
        from = until;
    }
}

static uint64_t busy_ns_since(const card_record *record, uint64_t start, uint64_t now) {
    uint64_t since = record->busy_since;
    since = since > start ? since : start;
    uint64_t busy = record->running && since < now ? now - since : 0;
    for (size_t i = 0; i <= SLICES; i++) {
        busy += record->slices[i].number * slice_ns >= start ? record->slices[i].busy_ns : 0;
    }
    return busy;
}

bool ada_sim_ledger_read(const ada_sim_machine *machine, int card, ada_sim_usage *usage) {
    int fd = -1;
    page *pages = map_ledger(&fd);
    if (!pages) {
        return false;
    }
    uint64_t now = now_ns();
    uint64_t start = (now - second_ns) / slice_ns * slice_ns;
    uint64_t memory = 0;
    uint64_t busy = 0;
    for (int index = 0; index < PAGES; index++) {
        struct flock lock = lock_on(index);
        if (pages[index].machine == machine_key(machine) && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
            lock.l_type != F_UNLCK) {
            memory += pages[index].cards[card].memory;
            busy += busy_ns_since(&pages[index].cards[card], start, now);
        }
    }
    munmap(pages, ledger_size);
    close(fd);
    /* Each process has the whole of a card to itself, so the sums can pass a card's limits. */
    usage->memory = memory < machine->capacity ? memory : machine->capacity;
    usage->busy_percent = (unsigned)(busy < now - start ? 100 * busy / (now - start) : 100);
    return true;
}
