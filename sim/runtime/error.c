#include "runtime.h"

static _Thread_local musaError_t last_error;

musaError_t ada_sim_result(musaError_t error) {
    if (error != musaSuccess) {
        last_error = error;
    }
    return error;
}

musaError_t musaGetLastError(void) {
    musaError_t error = last_error;
    last_error = musaSuccess;
    return error;
}

musaError_t musaPeekAtLastError(void) {
    return last_error;
}

static const char unrecognized[] = "unrecognized error code";

const char *musaGetErrorName(musaError_t error) {
    switch (error) {
#define NAME(name, code, text) \
    case name:                 \
        return #name;
        MUSART_ERRORS(NAME)
    }
    return unrecognized;
}

const char *musaGetErrorString(musaError_t error) {
    if (error == musaErrorInitializationError && ada_sim_machine_get()->fault[0]) {
        return ada_sim_machine_get()->fault;
    }
    switch (error) {
#define TEXT(name, code, text) \
    case name:                 \
        return text;
        MUSART_ERRORS(TEXT)
    }
    return unrecognized;
}
