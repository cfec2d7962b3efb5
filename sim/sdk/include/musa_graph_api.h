/* Work on streams, and graphs of it. This is a part of musa_runtime_api.h. */

typedef struct MUgraph_st *musaGraph_t;
typedef struct MUgraphExec_st *musaGraphExec_t;
typedef struct MUgraphNode_st *musaGraphNode_t;

typedef enum musaStreamCaptureMode {
    musaStreamCaptureModeGlobal,
    musaStreamCaptureModeThreadLocal,
    musaStreamCaptureModeRelaxed,
} musaStreamCaptureMode;

typedef enum musaStreamCaptureStatus {
    musaStreamCaptureStatusNone,
    musaStreamCaptureStatusActive,
    musaStreamCaptureStatusInvalidated,
} musaStreamCaptureStatus;

musaError_t musaStreamBeginCapture(musaStream_t stream, musaStreamCaptureMode mode);
musaError_t musaStreamEndCapture(musaStream_t stream, musaGraph_t *graph);
musaError_t musaThreadExchangeStreamCaptureMode(musaStreamCaptureMode *mode);
musaError_t musaStreamIsCapturing(musaStream_t stream, musaStreamCaptureStatus *status);
/* The graph and its nodes are not on show during a capture: those arguments must be NULL. */
musaError_t musaStreamGetCaptureInfo_v2(musaStream_t stream, musaStreamCaptureStatus *status,
                                        unsigned long long *id MUSART_DEFAULT(0),
                                        musaGraph_t *graph MUSART_DEFAULT(0),
                                        const musaGraphNode_t **dependencies MUSART_DEFAULT(0),
                                        size_t *dependency_count MUSART_DEFAULT(0));

musaError_t musaGraphGetNodes(musaGraph_t graph, musaGraphNode_t *nodes, size_t *count);
musaError_t musaGraphDebugDotPrint(musaGraph_t graph, const char *path, unsigned flags);
musaError_t musaGraphDestroy(musaGraph_t graph);

/* Like the driver, this refuses a process more than 2,048 executables at a time. */
musaError_t musaGraphInstantiate(musaGraphExec_t *executable, musaGraph_t graph,
                                 musaGraphNode_t *error_node, char *log, size_t log_size);
musaError_t musaGraphLaunch(musaGraphExec_t executable, musaStream_t stream);
/* Refuses an executable that is running. */
musaError_t musaGraphExecDestroy(musaGraphExec_t executable);

/* The simulator's own: short forms of what sim/command.h has, for work with no name. */
musaError_t ada_sim_submit(musaStream_t stream, musaError_t (*run)(void *work), void *work,
                           void (*release)(void *work));
musaError_t ada_sim_host_wait(musaStream_t stream);
/* The simulator's own: how often the calling thread has waited for a stream or a device. */
unsigned long long ada_sim_host_waits(void);
