/* The strict check of the host's own accesses, which the system reports as segmentation faults. */
#include "card/arena.h"
#include "card/fault.h"
#include "card/machine.h"
#include "observe/history.h"
#include "observe/observers.h"
#include "observe/overlap.h"

#include <signal.h>

enum { PART_BYTES = ADA_SIM_TEXT_BYTES / 3 };

static struct sigaction earlier_action;

/* The last use of the page, if it is a write; else the last of any kind; or NULL. */
static const ada_sim_use *last_use(const ada_sim_history *history, uintptr_t address) {
    const ada_sim_use *found = NULL;
    for (const ada_sim_use *use = history->uses; use < history->uses + history->count; use++) {
        const bool on_the_page = (uintptr_t)use->access.start <= address &&
                                 ada_sim_page_floor(address) < ada_sim_access_end(&use->access);
        if (on_the_page && (!found || use->access.writes || !found->access.writes)) {
            found = use;
        }
    }
    return found;
}

static void explain(ada_sim_allocation allocation, uintptr_t address) {
    char place[PART_BYTES];
    char user[PART_BYTES] = "";
    ada_sim_place_describe(allocation, address, place, sizeof place);
    pthread_mutex_lock(&ada_sim_history_lock);
    const ada_sim_use *use = last_use(ada_sim_history_of(allocation), address);
    const bool written = use && use->access.writes;
    if (use) {
        ada_sim_use_describe(use, user, sizeof user);
    }
    pthread_mutex_unlock(&ada_sim_history_lock);
    if (allocation.kind == ADA_SIM_DEVICE) {
        ada_sim_fault_report(musaErrorIllegalAddress, "sim-host-access",
                             "the host touches %s%s%s; copy it to the host first", place,
                             use ? ", last used by " : "", user);
    } else if (use) {
        ada_sim_fault_report(musaErrorIllegalAddress, "sim-race",
                             "the host %s what %s %s, and has not waited for it: %s",
                             written ? "touches" : "writes", user, written ? "writes" : "reads",
                             place);
    }
}

/* The faulting thread is in the program's code, and so holds none of the locks that this takes. */
static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    const bool by_access = info->si_code > 0;
    if (by_access && info->si_code == SEGV_ACCERR && !ada_sim_machine_get()->fault[0]) {
        const ada_sim_allocation allocation = ada_sim_memory_find(info->si_addr, 1);
        if (allocation.size) {
            explain(allocation, (uintptr_t)info->si_addr);
        } else if (ada_sim_arena_holds(info->si_addr)) {
            ada_sim_fault_report(musaErrorIllegalAddress, "sim-host-access",
                                 "the host touches device memory at %p, in no allocation",
                                 info->si_addr);
        }
    }
    /* An access is tried again on return, and then meets the earlier handler. */
    sigaction(number, &earlier_action, NULL);
    if (!by_access) {
        raise(number);
    }
}

void ada_sim_host_check_start(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_action);
}
