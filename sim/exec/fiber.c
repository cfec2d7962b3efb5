/* A context makes each stack, once. After that _longjmp switches between them, as it needs no
 * system call. The fortified one refuses to jump to another stack. */
#undef _FORTIFY_SOURCE

#include "exec/fiber.h"

#include <setjmp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* The guard is as large as the largest page. */
enum { STACK_BYTES = 512 * 1024, GUARD_BYTES = 64 * 1024 };
enum { PAUSED = 1, ENDED };

struct ada_sim_fiber {
    jmp_buf bottom, paused;
    void (*job)(const void *);
    const void *argument;
    char *stack;
};

static jmp_buf scheduler;
static ada_sim_fiber *running;

static void stack_bottom(void) {
    if (_setjmp(running->bottom)) {
        running->job(running->argument);
    }
    _longjmp(scheduler, ENDED);
}

static void first_entry(ucontext_t *context) {
    if (!_setjmp(scheduler)) {
        setcontext(context);
    }
}

ada_sim_fiber *ada_sim_fiber_new(void) {
    /* Stacks that all began at the same offset in a page would share a few lines of the cache. */
    static size_t made;
    size_t stagger = made++ % 64 * 448;
    ucontext_t context;
    char *memory = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    if (mprotect(memory, GUARD_BYTES, PROT_NONE) != 0 || getcontext(&context) != 0) {
        munmap(memory, STACK_BYTES);
        return NULL;
    }
    running = (ada_sim_fiber *)(void *)(memory + STACK_BYTES - stagger) - 1;
    context.uc_link = NULL;
    context.uc_stack.ss_sp = running->stack = memory + GUARD_BYTES;
    context.uc_stack.ss_size = (size_t)((char *)running - memory) - GUARD_BYTES;
    makecontext(&context, stack_bottom, 0);
    first_entry(&context);
    return running;
}

static bool enter(ada_sim_fiber *self, jmp_buf where) {
    running = self;
    switch (_setjmp(scheduler)) {
    case 0:
        _longjmp(where, 1);
    case PAUSED:
        return true;
    default:
        return false;
    }
}

bool ada_sim_fiber_start(ada_sim_fiber *self, void (*job)(const void *), const void *argument) {
    /* The frames of a thread that trapped or deadlocked were never left. */
    ASAN_UNPOISON_MEMORY_REGION(self->stack, (size_t)((char *)self - self->stack));
    self->job = job;
    self->argument = argument;
    return enter(self, self->bottom);
}

bool ada_sim_fiber_resume(ada_sim_fiber *self) {
    return enter(self, self->paused);
}

bool ada_sim_fiber_holds(const void *address) {
    return (const char *)address >= running->stack && (const char *)address < (char *)running;
}

void ada_sim_fiber_pause(void) {
    if (!_setjmp(running->paused)) {
        _longjmp(scheduler, PAUSED);
    }
}
