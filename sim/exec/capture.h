/* Captures, which keep the commands of their streams instead of running them. Whatever a capture
 * cannot keep spoils it, and its later errors name that. */
#ifndef ADA_SIM_CAPTURE_H
#define ADA_SIM_CAPTURE_H

#include "exec/script.h"

musaError_t ada_sim_capture_begin(ada_sim_queue *queue, musaStreamCaptureMode mode);

/* On success the caller gets a share of the script. */
musaError_t ada_sim_capture_end(ada_sim_queue *queue, ada_sim_script **script);

/* The queue's stream is being destroyed. */
void ada_sim_capture_abandon(ada_sim_queue *queue);

/* `id` may be NULL. */
musaStreamCaptureStatus ada_sim_capture_status(ada_sim_queue *queue, unsigned long long *id);

/* Offers a command to the queue's capture. If there is one, that takes over the work, and `*taken`
 * is set. */
musaError_t ada_sim_capture_offer(ada_sim_queue *queue, const ada_sim_command *command,
                                  bool *taken);

/* Where in a capture an event was recorded. A zeroed one is in none. */
typedef struct {
    unsigned long long capture;
    ada_sim_node_set tail;
} ada_sim_capture_mark;

/* The halves of an event. `*taken` says whether a capture is concerned; if not, the caller runs the
 * half as a command. Waiting draws the queue into the mark's capture. */
musaError_t ada_sim_capture_record(ada_sim_queue *queue, ada_sim_capture_mark *mark, bool *taken);
musaError_t ada_sim_capture_wait(ada_sim_queue *queue, const ada_sim_capture_mark *mark,
                                 bool *taken);

/* What the host is about to wait for, or to ask about. Any part may be absent. */
typedef struct {
    const char *name;
    const ada_sim_queue *queue;
    const ada_sim_capture_mark *mark;
    bool whole_device; /* the current one */
} ada_sim_host_call;

/* Fails, and spoils the capture, if the call concerns one, or if a capture's mode forbids it. */
musaError_t ada_sim_capture_allow(ada_sim_host_call call);

/* Sets the calling thread's mode, and returns the one before. */
musaStreamCaptureMode ada_sim_capture_exchange_mode(musaStreamCaptureMode mode);

#endif
