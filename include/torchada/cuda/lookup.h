/* dlopen and dlsym for a source that was written for CUDA. This comes after the source's last line,
 * where it is known which of the SDK's headers it read. */
#ifndef TORCHADA_CUDA_LOOKUP_H
#define TORCHADA_CUDA_LOOKUP_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whatever the driver links has this. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) void torchada_follow_variables(void *library);

#define TORCHADA_ENTRY(call) {#call, (void *)(call)},

/* Holds if MUSA's function of this name would take or give other numbers. `function` is then ours,
 * or NULL if the source never spells the name out. */
static __inline__ int torchada_find_conversion(const char *name, void **function) {
    const struct {
        const char *name;
        void *function;
    } entries[] = {
    // clang-format off
#ifdef TORCHADA_RUNTIME_CALLS
        TORCHADA_RUNTIME_CALLS(TORCHADA_ENTRY)
        {"cudaFuncGetAttributes", (void *)torchada_kernel_attributes},
#endif
#ifdef TORCHADA_DRIVER_CALLS
        TORCHADA_DRIVER_CALLS(TORCHADA_ENTRY)
#endif
#ifdef TORCHADA_ENTRY_POINT_CALLS
        TORCHADA_ENTRY_POINT_CALLS(TORCHADA_ENTRY)
#endif
#ifdef TORCHADA_BLAS_CALLS
        TORCHADA_BLAS_CALLS(TORCHADA_ENTRY)
#endif
        TORCHADA_CONVERTED_NAMES
        // clang-format on
    };
    size_t i;
    for (i = 0; i < sizeof entries / sizeof *entries; i++) {
        if (strcmp(entries[i].name, name) == 0) {
            *function = entries[i].function;
            return 1;
        }
    }
#ifdef TORCHADA_BLAS_RELEASE
    if (strncmp(name, "cublas", strlen("cublas")) == 0 ||
        strncmp(name, "cusolverDn", strlen("cusolverDn")) == 0) {
        *function = NULL;
        return 1;
    }
#endif
    return 0;
}

/* Returns `name`, unless it has the form of cudaFree, cuInit, curandGenerate or ncclSend. */
static __inline__ const char *torchada_musa_name(const char *name, char *room) {
    static const char *const stems[][2] = {
        {"cuda", "musa"}, {"cu", "mu"}, {"nccl", "mccl"}, {"nvrtc", "mtrtc"}, {"nvjpeg", "mtjpeg"}};
    const char after_stem = name[strspn(name, "abcdefghijklmnopqrstuvwxyz")];
    size_t i;
    if (after_stem < 'A' || after_stem > 'Z' || strlen(name) >= TORCHADA_NAME_BYTES) {
        return name;
    }
    for (i = 0; i < sizeof stems / sizeof *stems; i++) {
        const size_t length = strlen(stems[i][0]);
        if (strncmp(name, stems[i][0], length) == 0) {
            snprintf(room, TORCHADA_NAME_BYTES, "%s%s", stems[i][1], name + length);
            return room;
        }
    }
    return name;
}

static __inline__ void *torchada_open_musa(const char *library, int mode) {
    char path[sizeof TORCHADA_SDK_LIBRARIES + TORCHADA_NAME_BYTES];
    void *handle;
    snprintf(path, sizeof path, "%s/lib%s.so", TORCHADA_SDK_LIBRARIES, library);
    handle = dlopen(strrchr(path, '/') + 1, mode);
    handle = handle ? handle : dlopen(path, mode);
    if (torchada_follow_variables) {
        torchada_follow_variables(handle);
    }
    return handle;
}

/* MUSA's function, for the headers' own calls. */
static __inline__ void *torchada_symbol(const char *name) {
    static const char *const libraries[][2] = {
        {"mublasLt", "mublasLt"}, {"mublas", "mublas"}, {"musolver", "musolver"}, {"mu", "musa"}};
    size_t i;
    for (i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        const int matches = strncmp(name, libraries[i][0], strlen(libraries[i][0])) == 0;
        void *handle = matches ? torchada_open_musa(libraries[i][1], RTLD_LAZY) : NULL;
        void *function = handle ? dlsym(handle, name) : NULL;
        if (function) {
            return function;
        }
    }
    fprintf(stderr, "torchada: error: MUSA's libraries have no %s [sdk-missing]\n", name);
    abort();
}

static __inline__ int torchada_is_library(const char *path, const char *library) {
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char start[TORCHADA_NAME_BYTES];
    snprintf(start, sizeof start, "lib%s.so", library);
    return strncmp(file, start, strlen(start)) == 0;
}

#if defined(MUSART_VERSION) || defined(MUSA_VERSION) || defined(TORCHADA_SAW_BLAS)

/* The source's types are the SDK's, so it gets the SDK's libraries. */
static __inline__ void *torchada_dlopen(const char *path, int mode) {
    static const char *const libraries[][2] = {TORCHADA_LIBRARIES};
    size_t i;
    for (i = 0; path && i < sizeof libraries / sizeof *libraries; i++) {
        if (torchada_is_library(path, libraries[i][0])) {
            return torchada_open_musa(libraries[i][1], mode);
        }
    }
    return dlopen(path, mode);
}

static __inline__ void *torchada_dlsym(void *handle, const char *name) {
    char room[TORCHADA_NAME_BYTES];
    const char *musa = torchada_musa_name(name, room);
    void *function = NULL;
    if (musa != name && !torchada_find_conversion(name, &function)) {
        function = dlsym(handle, musa);
        dlerror();
    }
    return function ? function : dlsym(handle, name);
}

#else

/* The source declares CUDA's types for itself. Only torchada's own library has those. */
static __inline__ void *torchada_dlopen(const char *path, int mode) {
    return dlopen(path && torchada_is_library(path, "cudart") ? "libcudart.so" : path, mode);
}

static __inline__ void *torchada_dlsym(void *handle, const char *name) {
    return dlsym(handle, name);
}

#endif
#endif
