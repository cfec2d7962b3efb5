/* Executables are evicted by second chance: a launch only sets a flag in its own proxy, so below
 * the cap launches share no lock. `lock` is never held across a call to the runtime, where a launch
 * or a wait may depend on another thread's launch. A proxy's `turn` is taken before `lock`, or else
 * only tried. */
#include "graph/rotation.h"

#include "graph/templates.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
    MAX_PROXIES = 1U << 20U, /* of address space; only the pages in use cost memory */
    MAX_DEVICES = 64,
    EVENT_DISABLE_TIMING = 2,
    CAPTURE_MODE_RELAXED = 2,
    TURN_PAUSE_NS = 10000,
};

typedef struct proxy {
    struct proxy *older, *newer; /* in the queue; `newer` also chains the free proxies */
    atomic_bool turn;            /* guards the rest */
    ada_template *source;        /* NULL while the proxy is free */
    void *executable;            /* NULL while it is evicted */
    void *fence;                 /* an event that follows the last launch, or NULL */
    size_t unfenced;             /* the device's epoch + 1 at a launch that has no fence, or 0 */
    int device;
    bool launched; /* since its last chance */
    bool pinned;
} proxy;

struct ada_rotation {
    ada_graph_runtime runtime;
    /* Whether a handle is a proxy is told by its address alone, so the runtime's own handles may
     * be any value. */
    proxy *arena;
    /* Fences cost a call for each launch, so they begin with the first eviction. Launches before
     * it are covered by one wait for the whole device, which ends an epoch. */
    atomic_bool fencing;
    struct {
        atomic_size_t current, drained; /* every epoch below `drained` has finished */
    } epochs[MAX_DEVICES];

    pthread_mutex_t lock; /* guards the rest */
    size_t arena_used;
    proxy *free_proxies;
    proxy queue; /* a ring of the proxies that may be evicted; `newer` is the next in line */
    size_t queued;
    ada_rotation_stats stats;
    ada_templates templates;
};

ada_rotation *ada_rotation_new(const ada_graph_runtime *runtime, size_t cap) {
    ada_rotation *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->arena = mmap(NULL, MAX_PROXIES * sizeof(proxy), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (self->arena == MAP_FAILED) {
        free(self);
        return NULL;
    }
    self->runtime = *runtime;
    self->queue.older = self->queue.newer = &self->queue;
    self->stats.cap = cap;
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

void ada_rotation_delete(ada_rotation *self) {
    pthread_mutex_destroy(&self->lock);
    munmap(self->arena, MAX_PROXIES * sizeof(proxy));
    free(self);
}

void ada_rotation_set_cap(ada_rotation *self, size_t cap) {
    pthread_mutex_lock(&self->lock);
    self->stats.cap = cap;
    pthread_mutex_unlock(&self->lock);
}

ada_rotation_stats ada_rotation_get_stats(ada_rotation *self) {
    pthread_mutex_lock(&self->lock);
    ada_rotation_stats stats = self->stats;
    pthread_mutex_unlock(&self->lock);
    return stats;
}

static proxy *as_proxy(const ada_rotation *self, void *handle) {
    return (uintptr_t)handle - (uintptr_t)self->arena < MAX_PROXIES * sizeof(proxy) ? handle : NULL;
}

/* Every launch takes a turn, and a flag costs it half of what a mutex does. A wait is rare: it
 * needs two threads that launch one graph at once, or the launch of a graph that is being evicted.
 */
static bool try_turn(proxy *entry) {
    return !atomic_exchange_explicit(&entry->turn, true, memory_order_acquire);
}

static void take_turn(proxy *entry) {
    while (!try_turn(entry)) {
        nanosleep(&(struct timespec){.tv_nsec = TURN_PAUSE_NS}, NULL);
    }
}

static void end_turn(proxy *entry) {
    atomic_store_explicit(&entry->turn, false, memory_order_release);
}

static void enqueue(ada_rotation *self, proxy *entry) {
    entry->older = self->queue.older;
    entry->newer = &self->queue;
    entry->older->newer = entry->newer->older = entry;
    self->queued++;
}

static void dequeue(ada_rotation *self, proxy *entry) {
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
    self->queued--;
}

/* Takes a proxy out of the queue, with its turn. Returns NULL if all are in use this instant. */
static proxy *choose_victim(ada_rotation *self) {
    size_t first_round = self->queued;
    for (size_t step = 0; step < 2 * first_round; step++) {
        proxy *entry = self->queue.newer;
        dequeue(self, entry);
        if (try_turn(entry)) {
            if (!entry->launched || step >= first_round) {
                return entry;
            }
            entry->launched = false;
            end_turn(entry);
        }
        enqueue(self, entry);
    }
    return NULL;
}

static int drain_device(ada_rotation *self, int device) {
    const ada_graph_runtime *runtime = &self->runtime;
    size_t next = atomic_fetch_add(&self->epochs[device].current, 1) + 1;
    int previous = 0;
    int error = runtime->get_device(&previous);
    if (error) {
        return error;
    }
    error = runtime->set_device(device);
    error = error ? error : runtime->synchronize_device();
    runtime->set_device(previous);
    if (!error) {
        /* A slower thread may put back a lower number, which costs one more wait. */
        self->epochs[device].drained = next;
    }
    return error;
}

static int wait_until_idle(ada_rotation *self, const proxy *entry) {
    const ada_graph_runtime *runtime = &self->runtime;
    /* In the default mode, a wait would spoil a capture that another thread has under way. */
    int mode = CAPTURE_MODE_RELAXED;
    bool relaxed = runtime->exchange_capture_mode && runtime->exchange_capture_mode(&mode) == 0;
    int error = ADA_MUSA_SUCCESS;
    if (entry->unfenced > self->epochs[entry->device].drained) {
        error = drain_device(self, entry->device);
    } else if (entry->fence) {
        error = runtime->synchronize_event(entry->fence);
    }
    if (relaxed) {
        runtime->exchange_capture_mode(&mode);
    }
    return error;
}

static void drop_fence(ada_rotation *self, proxy *entry) {
    if (entry->fence) {
        self->runtime.destroy_event(entry->fence);
    }
    entry->fence = NULL;
    entry->unfenced = 0;
}

static int evict(ada_rotation *self, proxy *victim) {
    int error = wait_until_idle(self, victim);
    error = error ? error : self->runtime.destroy_executable(victim->executable);
    if (!error) {
        victim->executable = NULL;
        drop_fence(self, victim);
    }
    return error;
}

/* Counts one more executable as live, having evicted to make room for it. If every other one is
 * pinned or being launched, this goes over the cap: the margin is there for that. */
static int reserve_place(ada_rotation *self) {
    int error = ADA_MUSA_SUCCESS;
    pthread_mutex_lock(&self->lock);
    while (!error && self->stats.live >= self->stats.cap) {
        proxy *victim = choose_victim(self);
        if (!victim) {
            break;
        }
        self->fencing = true;
        pthread_mutex_unlock(&self->lock);
        error = evict(self, victim);
        pthread_mutex_lock(&self->lock);
        if (error) {
            enqueue(self, victim);
        } else {
            self->stats.live--;
            self->stats.evicted++;
        }
        end_turn(victim);
    }
    self->stats.live += !error;
    pthread_mutex_unlock(&self->lock);
    return error;
}

/* Gives a proxy an executable, and counts that in `successes`. The caller has its turn. */
static int admit(ada_rotation *self, proxy *entry, size_t *successes, void **error_node, char *log,
                 size_t log_size) {
    void *executable = NULL;
    int error = reserve_place(self);
    bool reserved = !error;
    if (reserved) {
        error =
            self->runtime.instantiate(&executable, entry->source->graph, error_node, log, log_size);
    }
    pthread_mutex_lock(&self->lock);
    if (error) {
        self->stats.live -= reserved;
        self->stats.failed++;
    } else {
        entry->executable = executable;
        entry->launched = false;
        enqueue(self, entry);
        ++*successes;
    }
    pthread_mutex_unlock(&self->lock);
    return error;
}

static int make_resident(ada_rotation *self, proxy *entry) {
    if (entry->executable) {
        return ADA_MUSA_SUCCESS;
    }
    return entry->source ? admit(self, entry, &self->stats.reinstantiated, NULL, NULL, 0)
                         : ADA_MUSA_INVALID_VALUE;
}

static proxy *new_proxy(ada_rotation *self, void *graph) {
    pthread_mutex_lock(&self->lock);
    bool has_room = self->free_proxies || self->arena_used < MAX_PROXIES;
    ada_template *source = has_room ? ada_templates_use(&self->templates, graph) : NULL;
    proxy *entry = source ? self->free_proxies : NULL;
    if (entry) {
        self->free_proxies = entry->newer;
    } else if (source) {
        entry = &self->arena[self->arena_used++];
    }
    if (entry) {
        entry->source = source;
        entry->pinned = false;
        self->stats.proxies++;
    }
    pthread_mutex_unlock(&self->lock);
    return entry;
}

/* Frees a proxy whose turn the caller has, and with it a graph that was kept only for it. */
static int delete_proxy(ada_rotation *self, proxy *entry) {
    void *executable = entry->executable;
    int error = executable ? self->runtime.destroy_executable(executable) : ADA_MUSA_SUCCESS;
    drop_fence(self, entry);
    pthread_mutex_lock(&self->lock);
    if (executable && !entry->pinned) {
        dequeue(self, entry);
    }
    self->stats.live -= executable != NULL;
    self->stats.proxies--;
    void *orphan = ada_templates_leave(&self->templates, entry->source);
    entry->executable = entry->source = NULL;
    entry->newer = self->free_proxies;
    self->free_proxies = entry;
    pthread_mutex_unlock(&self->lock);
    int orphan_error = orphan ? self->runtime.destroy_graph(orphan) : ADA_MUSA_SUCCESS;
    return error ? error : orphan_error;
}

int ada_rotation_instantiate(ada_rotation *self, void **handle, void *graph, void **error_node,
                             char *log, size_t log_size) {
    int device = 0;
    int error = self->runtime.get_device(&device);
    if (error || !handle || device >= MAX_DEVICES) {
        return self->runtime.instantiate(handle, graph, error_node, log, log_size);
    }
    proxy *entry = new_proxy(self, graph);
    if (!entry) {
        return ADA_MUSA_OUT_OF_MEMORY;
    }
    take_turn(entry);
    entry->device = device;
    error = admit(self, entry, &self->stats.registered, error_node, log, log_size);
    if (error) {
        delete_proxy(self, entry);
    } else {
        *handle = entry;
    }
    end_turn(entry);
    return error;
}

/* The runtime runs the launches of one executable in order, so the last fence covers them all. */
static bool place_fence(ada_rotation *self, proxy *entry, void *stream) {
    const ada_graph_runtime *runtime = &self->runtime;
    if (!entry->fence && runtime->create_event(&entry->fence, EVENT_DISABLE_TIMING) != 0) {
        entry->fence = NULL;
    }
    if (entry->fence && runtime->record_event(entry->fence, stream) == 0) {
        return true;
    }
    runtime->clear_error(); /* the launch itself has succeeded */
    return false;
}

int ada_rotation_launch(ada_rotation *self, void *handle, void *stream) {
    proxy *entry = as_proxy(self, handle);
    if (!entry) {
        return self->runtime.launch(handle, stream);
    }
    take_turn(entry);
    int error = make_resident(self, entry);
    if (!error) {
        error = self->runtime.launch(entry->executable, stream);
        entry->launched = true;
        bool fenced = !error && self->fencing && place_fence(self, entry, stream);
        entry->unfenced = fenced ? 0 : self->epochs[entry->device].current + 1;
    }
    end_turn(entry);
    return error;
}

int ada_rotation_destroy_executable(ada_rotation *self, void *handle) {
    proxy *entry = as_proxy(self, handle);
    if (!entry) {
        return self->runtime.destroy_executable(handle);
    }
    take_turn(entry);
    int error = entry->source ? delete_proxy(self, entry) : ADA_MUSA_INVALID_VALUE;
    end_turn(entry);
    return error;
}

int ada_rotation_destroy_graph(ada_rotation *self, void *graph) {
    pthread_mutex_lock(&self->lock);
    bool needed = ada_templates_disown(&self->templates, graph);
    pthread_mutex_unlock(&self->lock);
    return needed ? ADA_MUSA_SUCCESS : self->runtime.destroy_graph(graph);
}

int ada_rotation_pin(ada_rotation *self, void *handle, void **executable) {
    proxy *entry = as_proxy(self, handle);
    if (!entry) {
        *executable = handle;
        return ADA_MUSA_SUCCESS;
    }
    take_turn(entry);
    int error = make_resident(self, entry);
    if (!error && !entry->pinned) {
        entry->pinned = true;
        pthread_mutex_lock(&self->lock);
        dequeue(self, entry);
        pthread_mutex_unlock(&self->lock);
    }
    *executable = entry->executable;
    end_turn(entry);
    return error;
}
