#include "exec/queue.h"

#include "card/machine.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ada_sim_queue *queues;
static ada_sim_queue *_Atomic defaults[ADA_SIM_MAX_DEVICES];
static atomic_int blocking_count;

/* For each device, all the work of its destroyed queues, and that of the blocking ones alone. */
static ada_sim_point destroyed[ADA_SIM_MAX_DEVICES], destroyed_blocking[ADA_SIM_MAX_DEVICES];

static musaError_t run_put_off(ada_sim_queue *self) {
    ada_sim_command *command = self->put_off ? atomic_exchange(&self->put_off, NULL) : NULL;
    musaError_t error = musaSuccess;
    if (command) {
        error = ada_sim_queue_run(self, command, 0);
        ada_sim_command_release(command);
        free(command);
        ada_sim_object_drop(self); /* the command's share */
    }
    return error;
}

static void dispose(void *object) {
    ada_sim_queue *self = object;
    pthread_mutex_lock(&lock);
    *self->link = self->next;
    if (self->next) {
        self->next->link = self->link;
    }
    ADA_SIM_NOTIFY(follow, &destroyed[self->device], self->points)
    if (self->blocking) {
        ADA_SIM_NOTIFY(follow, &destroyed_blocking[self->device], self->points)
    }
    pthread_mutex_unlock(&lock);
    blocking_count -= self->blocking;
    for (size_t i = 0; i < ADA_SIM_MAX_BRANCHES; i++) {
        ADA_SIM_NOTIFY(forget, &self->points[i])
    }
    pthread_mutex_destroy(&self->turn);
}

static ada_sim_queue *new_locked(unsigned number, bool blocking, int priority) {
    ada_sim_queue *self = ada_sim_object_new(sizeof *self, dispose);
    if (self) {
        self->device = ada_sim_current_device();
        self->priority = priority;
        self->number = number;
        self->blocking = blocking;
        self->turn = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
        self->next = queues;
        self->link = &queues;
        if (queues) {
            queues->link = &self->next;
        }
        queues = self;
        blocking_count += blocking;
    }
    return self;
}

ada_sim_queue *ada_sim_queue_new(bool blocking, int priority) {
    static unsigned last_number;
    pthread_mutex_lock(&lock);
    ada_sim_queue *self = new_locked(++last_number, blocking, priority);
    pthread_mutex_unlock(&lock);
    return self;
}

static ada_sim_queue *default_queue(int device) {
    if (!defaults[device]) {
        pthread_mutex_lock(&lock);
        defaults[device] = defaults[device] ? defaults[device] : new_locked(0, false, 0);
        pthread_mutex_unlock(&lock);
    }
    return defaults[device];
}

static pthread_key_t thread_key;

static void drop_thread_queues(void *table) {
    for (int device = 0; device < ADA_SIM_MAX_DEVICES; device++) {
        ada_sim_object_drop(((ada_sim_queue **)table)[device]);
    }
    free(table);
}

static void make_thread_key(void) {
    pthread_key_create(&thread_key, drop_thread_queues);
}

static ada_sim_queue *thread_queue(int device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_thread_key);
    ada_sim_queue **table = pthread_getspecific(thread_key);
    if (!table) {
        table = calloc(ADA_SIM_MAX_DEVICES, sizeof *table);
        if (!table || pthread_setspecific(thread_key, table) != 0) {
            free(table);
            return NULL;
        }
    }
    table[device] = table[device] ? table[device] : ada_sim_queue_new(true, 0);
    return table[device];
}

ada_sim_queue *ada_sim_queue_find(musaStream_t stream) {
    if (stream && stream != musaStreamLegacy && stream != musaStreamPerThread) {
        return ada_sim_handle_find(ADA_SIM_STREAM, stream);
    }
    const int device = ada_sim_current_device();
    ada_sim_queue *self =
        stream == musaStreamPerThread ? thread_queue(device) : default_queue(device);
    return self ? ada_sim_object_share(self) : NULL;
}

musaError_t ada_sim_queue_catch_up(ada_sim_queue *self) {
    musaError_t error = run_put_off(self);
    if (self->blocking && defaults[self->device]) {
        ADA_SIM_NOTIFY(follow, self->points, defaults[self->device]->points)
    }
    if (ada_sim_queue_is_default(self)) {
        pthread_mutex_lock(&lock);
        ADA_SIM_NOTIFY(follow, self->points, &destroyed_blocking[self->device])
        for (const ada_sim_queue *other = queues; blocking_count && other; other = other->next) {
            if (other->blocking && other->device == self->device) {
                ADA_SIM_NOTIFY(follow, self->points, other->points)
            }
        }
        pthread_mutex_unlock(&lock);
    }
    return error;
}

musaError_t ada_sim_queue_run(ada_sim_queue *self, const ada_sim_command *command,
                              unsigned branch) {
    const ada_sim_turn turn = {command, &self->points[branch], self->device, self->number, branch};
    if (command->flags & ADA_SIM_CALLS_BACK || command->kind == ADA_SIM_ORDER) {
        return ada_sim_turn_run(&turn);
    }
    pthread_mutex_lock(&self->turn);
    musaError_t error = ada_sim_turn_run(&turn);
    pthread_mutex_unlock(&self->turn);
    return error;
}

static musaError_t put_off(ada_sim_queue *self, const ada_sim_command *command) {
    ada_sim_command *copy = malloc(sizeof *copy);
    if (!copy) {
        ada_sim_command_release(command);
        return musaErrorMemoryAllocation;
    }
    *copy = *command;
    ada_sim_object_share(self);
    musaError_t error = musaSuccess;
    for (ada_sim_command *none = NULL; !atomic_compare_exchange_strong(&self->put_off, &none, copy);
         none = NULL) {
        error = run_put_off(self); /* another thread's came first */
    }
    return error; // NOLINT(clang-analyzer-unix.Malloc): the queue holds the copy
}

musaError_t ada_sim_queue_push(ada_sim_queue *self, const ada_sim_command *command) {
    musaError_t error = ada_sim_queue_catch_up(self);
    if (!error && command->flags & ADA_SIM_PUT_OFF) {
        return put_off(self, command);
    }
    error = error ? error : ada_sim_queue_run(self, command, 0);
    ada_sim_command_release(command);
    if (command->kind != ADA_SIM_ORDER && ada_sim_machine_get()->launches_block) {
        ADA_SIM_NOTIFY(reach, self->points)
    }
    return error;
}

musaError_t ada_sim_queue_finish(ada_sim_queue *self) {
    musaError_t error = ada_sim_queue_catch_up(self);
    ADA_SIM_NOTIFY(reach, self->points)
    return error;
}

/* A share of a queue that has a command put off, or NULL. That command keeps its queue alive. */
static ada_sim_queue *find_unfinished(int device) {
    pthread_mutex_lock(&lock);
    ada_sim_queue *found = queues;
    while (found && !(found->device == device && found->put_off)) {
        found = found->next;
    }
    found = found ? ada_sim_object_share(found) : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

musaError_t ada_sim_queue_finish_all(int device) {
    musaError_t error = musaSuccess;
    while (!error) {
        ada_sim_queue *unfinished = find_unfinished(device);
        if (!unfinished) {
            break;
        }
        error = run_put_off(unfinished);
        ada_sim_object_drop(unfinished);
    }
    pthread_mutex_lock(&lock);
    ADA_SIM_NOTIFY(reach, &destroyed[device])
    for (const ada_sim_queue *each = queues; each; each = each->next) {
        if (each->device == device) {
            ADA_SIM_NOTIFY(reach, each->points)
        }
    }
    pthread_mutex_unlock(&lock);
    return error;
}
