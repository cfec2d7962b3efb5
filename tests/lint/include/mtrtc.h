/* The simulator's SDK has no such header. This is as much of it as rtc.h uses. */
typedef enum { MTRTC_SUCCESS, MTRTC_ERROR_INVALID_INPUT = 3 } mtrtcResult;
typedef struct mtrtc_program *mtrtcProgram;
mtrtcResult mtrtcCreateProgram(mtrtcProgram *program, const char *source, const char *name,
                               int count, const char **headers, const char **names);
