/* Work on streams, and graphs of it. This is a part of musa_runtime_api.h. */

/* The simulator's own: has `run(work)` executed in the stream's order. `release(work)` is called
 * once the work can no longer run, even if this fails. */
musaError_t ada_sim_submit(musaStream_t stream, musaError_t (*run)(void *work), void *work,
                           void (*release)(void *work));
